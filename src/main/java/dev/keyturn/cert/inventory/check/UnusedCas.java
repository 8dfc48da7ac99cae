package dev.keyturn.cert.inventory.check;

import static java.util.Objects.requireNonNull;

import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds which of a survey's CAs may end, or be untrusted, without harm to anything that was seen. */
final class UnusedCas {
    private final boolean cluster;
    private final Set<Cert> needed = new HashSet<>();

    /** This holds the trusted certificates of each CA, by the ID of its key. */
    private final Map<String, List<PathBuilder.Verdict>> trusted;

    UnusedCas(
            List<PathBuilder.Verdict> verdicts,
            Map<Cert, ScanCollector.Seen> seen,
            Set<Cert> anchors,
            Instant now,
            boolean cluster) {
        this.cluster = cluster;
        this.trusted = Stream.concat(
                        verdicts.stream(),
                        anchors.stream()
                                .map(root -> new PathBuilder.Verdict(List.of(root), true, root.isValidAt(now), "")))
                .filter(each -> each.trusted() && each.path().get(0).isAuthority())
                .collect(Collectors.groupingBy(each -> each.path().get(0).key().id()));
        for (PathBuilder.Verdict verdict : verdicts) {
            Cert cert = verdict.path().get(0);
            ScanCollector.Seen known = requireNonNull(seen.get(cert));
            if (!cert.isAuthority() || known.signing) {
                needed.addAll(verdict.path());
            }
            // A port's clients have only what it sends, although a better path may be at hand here.
            known.servedWith.values().stream()
                    .filter(sent -> !cluster && !verdict.path().containsAll(sent))
                    .forEach(sent -> needed.addAll(
                            new PathBuilder(sent, anchors, now).byStandard(cert).path()));
        }
    }

    /** All of a cluster's certificates are seen. Elsewhere, only another copy of the CA shows that nothing unseen needs this one. */
    boolean mayEnd(PathBuilder.Verdict verdict) {
        Cert cert = verdict.path().get(0);
        return cluster ? cert.isAuthority() && !needed.isEmpty() && !needed.contains(cert) : isSuperseded(verdict);
    }

    /** Returns whether it is on no path, and the same CA has a trusted certificate that does better. */
    boolean isSuperseded(PathBuilder.Verdict verdict) {
        Cert cert = verdict.path().get(0);
        return cert.isAuthority()
                && !needed.contains(cert)
                && trusted.getOrDefault(cert.key().id(), List.of()).stream()
                        .filter(other -> other.path().get(0).isTwinOf(cert))
                        .anyMatch(other -> !verdict.trusted()
                                || other.limit()
                                        .notAfter()
                                        .isAfter(verdict.limit().notAfter()));
    }
}
