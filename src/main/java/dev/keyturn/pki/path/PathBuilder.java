package dev.keyturn.pki.path;

import dev.keyturn.base.Threads;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.Der;
import dev.keyturn.pki.x509.NativeEc;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/** Builds certificates' paths by name and signature, and judges them as the servers do. It is safe for many threads. */
public final class PathBuilder {
    public static final int LONGEST_PATH = 16;

    /** This bounds the search where many CAs have signed each other. */
    private static final int MOST_STEPS = 2000;

    private static final int MOST_KEYS_TRIED = 64;

    private static final Comparator<Cert> LIKELIEST_ISSUER_FIRST = Comparator.comparing(
                    (Cert each) -> !each.isAuthority())
            .thenComparing(Cert::notAfter, Comparator.reverseOrder())
            .thenComparing(Cert::sha256);

    private final Set<Cert> anchors;
    private final Instant time;
    private final Map<X500Principal, List<Cert>> bySubject;
    private final Map<Cert, List<Cert>> issuers = new ConcurrentHashMap<>();

    /**
     * A certificate's best path: the valid one that ends latest or, with none, the best that can be built.
     *
     * @param path the certificate first
     * @param anchored it leads to a trusted root, whether or not it is valid
     * @param defect what is wrong with it other than a date, or empty
     */
    public record Verdict(List<Cert> path, boolean anchored, boolean trusted, String defect) {
        /** Returns the certificate that was judged. */
        public Cert certificate() {
            return path.get(0);
        }

        /** Returns the certificate on the path that ends first. */
        public Cert limit() {
            return path.stream().min(Comparator.comparing(Cert::notAfter)).orElseThrow();
        }

        /** Returns whether it reaches a trusted root and keeps the standard's rules, so that any defect is the servers' own. */
        public boolean meetsStandard() {
            return anchored && PathRules.defect(path).isEmpty();
        }

        public Cert top() {
            return path.get(path.size() - 1);
        }
    }

    public PathBuilder(Collection<Cert> pool, Collection<Cert> anchors, Instant time) {
        this.anchors = Set.copyOf(anchors);
        this.time = time;
        this.bySubject = Stream.concat(anchors.stream(), pool.stream())
                .distinct()
                .sorted(LIKELIEST_ISSUER_FIRST)
                .collect(Collectors.groupingBy(Cert::subject));
    }

    /** Sets up on another thread what checks signatures, which takes a while. */
    public static void prepare() {
        Threads.start("prepare", NativeEc::isAvailable);
    }

    /** Returns whether the chain's first certificate was signed, through the others, by one of these CAs. No date counts. */
    public static boolean leadsTo(List<Cert> chain, Collection<Cert> anchors) {
        return !chain.isEmpty()
                && new PathBuilder(chain, anchors, Instant.EPOCH)
                        .judge(chain.get(0), path -> Optional.empty())
                        .anchored();
    }

    /** Judges the certificate as Consul and CockroachDB would. */
    public Verdict of(Cert certificate) {
        return judge(certificate, PathBuilder::serversDefect);
    }

    /** Names the CA that keeps it from this usage. Returns empty if another valid path allows it. */
    public Optional<String> bar(Cert certificate, Usage usage) {
        return usage.barredOn(of(certificate).path())
                .filter(why -> !judge(certificate, path -> serversDefect(path).or(() -> usage.barredOn(path)))
                        .trusted());
    }

    /** Judges a certificate that some other program may use, and so without the {@link GoPathRules}. */
    public Verdict byStandard(Cert certificate) {
        return judge(certificate, PathRules::defect);
    }

    private static Optional<String> serversDefect(List<Cert> path) {
        return PathRules.defect(path).or(() -> GoPathRules.objection(path));
    }

    private Verdict judge(Cert certificate, Function<List<Cert>, Optional<String>> rules) {
        List<Verdict> ranked = pathsOf(certificate).stream()
                .map(path -> new Verdict(path, anchors.contains(path.get(path.size() - 1)), false, ""))
                .sorted(Comparator.comparing((Verdict each) -> !each.anchored)
                        .thenComparing(each -> each.limit().notAfter(), Comparator.reverseOrder())
                        .thenComparing(each -> each.path.size()))
                .toList();
        Verdict refused = null;
        for (Verdict each : ranked) {
            if (each.anchored && each.path.stream().allMatch(part -> part.isValidAt(time))) {
                Optional<String> defect = rules.apply(each.path);
                if (defect.isEmpty()) {
                    return new Verdict(each.path, true, true, "");
                }
                refused = refused == null ? new Verdict(each.path, true, false, defect.get()) : refused;
            }
        }
        Verdict best = ranked.get(0);
        return refused != null && refused.path.equals(best.path)
                ? refused
                : best.anchored ? best : new Verdict(best.path, false, false, whyItEnds(best));
    }

    /** Returns the certificates whose key made its signature, itself left out. */
    public List<Cert> issuersOf(Cert certificate) {
        List<Cert> named =
                certificate.hasEmptyIssuer() ? List.of() : bySubject.getOrDefault(certificate.issuer(), List.of());
        return named.isEmpty() || named.equals(List.of(certificate))
                ? List.of()
                : issuers.computeIfAbsent(certificate, each -> signers(each, named));
    }

    private List<Cert> signers(Cert certificate, List<Cert> named) {
        if (certificate.isSelfIssued() && certificate.isSignedBy(certificate)) {
            return anchors.stream()
                    .filter(each -> each.isTwinOf(certificate) && !each.equals(certificate))
                    .toList();
        }
        String wanted = certificate.extensions().issuerKeyId();
        Predicate<Cert> identified =
                each -> !wanted.isEmpty() && wanted.equals(each.extensions().keyId());
        // An identifier is a hint: a CA that is issued again may get another one for the same key.
        return Stream.concat(named.stream().filter(identified), named.stream().filter(identified.negate()))
                .filter(each -> !each.equals(certificate))
                .limit(MOST_KEYS_TRIED)
                .filter(certificate::isSignedBy)
                .findFirst()
                .map(signer -> named.stream()
                        .filter(each -> each.key().id().equals(signer.key().id()) && !each.equals(certificate))
                        .toList())
                .orElse(List.of());
    }

    /** Returns the paths shortest first, so that a search that is cut short has missed only long ones. */
    private List<List<Cert>> pathsOf(Cert certificate) {
        List<List<Cert>> paths = new ArrayList<>();
        Deque<List<Cert>> open = new ArrayDeque<>(List.of(List.of(certificate)));
        for (int steps = 0; !open.isEmpty(); steps++) {
            List<Cert> path = open.remove();
            Cert top = path.get(path.size() - 1);
            List<Cert> next = anchors.contains(top) || path.size() == LONGEST_PATH || steps >= MOST_STEPS
                    ? List.of()
                    : issuersOf(top).stream()
                            .filter(each ->
                                    anchors.contains(each) || path.stream().noneMatch(each::isTwinOf))
                            .toList();
            if (next.isEmpty()) {
                paths.add(path);
            }
            next.forEach(issuer ->
                    open.add(Stream.concat(path.stream(), Stream.of(issuer)).toList()));
        }
        return paths;
    }

    private String whyItEnds(Verdict verdict) {
        Cert top = verdict.top();
        String whose = verdict.path.size() == 1 ? "its" : "'" + top.name() + "' is on its path, whose";
        String issuer = "'" + Der.shortName(top.issuer()) + "'";
        if (verdict.path.size() == LONGEST_PATH) {
            return "its path is longer than " + LONGEST_PATH + " certificates";
        }
        if (top.hasEmptyIssuer()) {
            return whose + " issuer is empty";
        }
        if (top.isSelfIssued()) {
            return verdict.path.size() == 1
                    ? "it is self-signed, and no trusted root"
                    : "its root, " + issuer + ", is not trusted";
        }
        return bySubject.containsKey(top.issuer()) && issuersOf(top).isEmpty()
                ? whose + " signature is not that of any " + issuer + " at hand"
                : whose + " issuer, " + issuer + ", is not at hand";
    }
}
