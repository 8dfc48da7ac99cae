package dev.keyturn.cert.inventory.check;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;

/** Finds who cannot verify whom, and who is left on an old root, among one cluster's nodes. */
public final class TrustMatrix {
    private final ScanCollector survey;
    private final List<NodeTls> stations;
    private final Instant now;
    private final Map<List<Object>, Boolean> verdicts = new HashMap<>();

    /** All that a verdict depends on, so that nodes which are alike are judged once. */
    private record Trust(Set<Cert> roots, boolean whole, Set<X500Principal> names) {}

    public TrustMatrix(ScanCollector survey, List<NodeTls> stations) {
        this.survey = survey;
        this.stations = stations;
        this.now = survey.horizon.now();
    }

    /** Every node dials the servers of its datacenter, and a server those of all. */
    public void conclude() {
        List<NodeTls> servers = stations.stream().filter(each -> each.server).toList();
        Map<NodeTls, Set<String>> asDialler = new LinkedHashMap<>();
        Map<NodeTls, Set<String>> asServer = new LinkedHashMap<>();
        for (NodeTls dialler : stations) {
            for (NodeTls server : servers) {
                if (dialler != server && (dialler.server || dialler.group.equals(server.group))) {
                    if (server.verifiesDiallers && refuses(ofDiallers(server), dialler.outbound)) {
                        asDialler
                                .computeIfAbsent(dialler, key -> new TreeSet<>())
                                .add(server.node);
                    }
                    if (refuses(ofServers(dialler), server.inbound)) {
                        asServer.computeIfAbsent(server, key -> new TreeSet<>()).add(dialler.node);
                    }
                }
            }
        }
        asDialler.forEach((station, peers) -> flag(
                station.outbound.get(0),
                peers,
                station.node + " dials out with "
                        + (requireNonNull(station.dials).id().isEmpty()
                                ? "an automatic certificate from this CA"
                                : "this")
                        + " (inferred from its configuration)"));
        asServer.forEach((station, peers) -> {
            if (!station.inbound.equals(station.outbound)
                    || !asDialler.getOrDefault(station, Set.of()).containsAll(peers)) {
                flag(station.inbound.get(0), peers, station.node + " serves this");
            }
        });
        List<String> unknown = stations.stream()
                .filter(each -> each.rootsFrom == null && each.namedIssuers.isEmpty())
                .map(each -> each.node)
                .sorted()
                .toList();
        if (stations.size() > 1 && !unknown.isEmpty()) {
            survey.note(
                    "which peers " + PlainText.few(unknown) + " can verify was not checked, which takes host access");
        }
        List<Cert> authorities =
                survey.certificates().stream().filter(Cert::isAuthority).toList();
        stations.forEach(station -> survey.add(describe(
                station,
                authorities,
                Stream.of(asDialler, asServer)
                        .flatMap(each -> each.getOrDefault(station, Set.of()).stream())
                        .distinct()
                        .sorted()
                        .toList())));
    }

    /** Flags the installed certificates that are under another root than the newest that a node already has. */
    public void flagStragglers(Map<NodeTls, Cert> installed) {
        PathBuilder chains = new PathBuilder(survey.certificates(), survey.anchors(), now);
        Map<NodeTls, Cert> roots = new LinkedHashMap<>();
        installed.forEach((station, leaf) -> Optional.of(chains.of(leaf))
                .filter(PathBuilder.Verdict::anchored)
                .ifPresent(verdict -> roots.put(station, verdict.top())));
        roots.forEach((station, root) -> roots.entrySet().stream()
                .filter(other -> other.getKey().group.equals(station.group)
                        && !other.getValue().isTwinOf(root)
                        && other.getValue().notBefore().isAfter(root.notBefore()))
                .findFirst()
                .ifPresent(other -> survey.flag(
                        requireNonNull(installed.get(station)),
                        oldRoot(
                                station.node,
                                root,
                                other.getKey().node + " is on a newer one",
                                "issue it a certificate from the new CA before the old one is removed"))));
    }

    public static Finding oldRoot(String node, Cert root, String because, String remedy) {
        return new Finding(
                Finding.Code.OLD_ROOT,
                Finding.Severity.WARNING,
                node + " is still on the root '" + root.name() + "' of "
                        + PlainText.time(root.notBefore()).substring(0, 10) + ", while " + because,
                remedy);
    }

    private void flag(Cert certificate, Set<String> peers, String how) {
        survey.flag(
                certificate,
                new Finding(
                        Finding.Code.CANNOT_VERIFY,
                        Finding.Severity.CRITICAL,
                        how + ", which " + PlainText.few(peers)
                                + " cannot verify; connections that are open hide that until a restart",
                        "give those nodes its CA and reload them, or issue it under one that they trust"));
    }

    private static Trust ofDiallers(NodeTls station) {
        return new Trust(
                station.clientRoots == null ? station.roots : Set.copyOf(station.clientRoots),
                station.rootsFrom != null,
                Set.copyOf(station.namedIssuers));
    }

    /** The names are those of the pool for diallers, which is the same one unless the node has two. */
    private static Trust ofServers(NodeTls station) {
        return new Trust(
                station.roots,
                station.rootsFrom != null,
                station.clientRoots == null ? Set.copyOf(station.namedIssuers) : Set.of());
    }

    /** Returns false also where too little is known. Dates are left to each certificate's own findings. */
    private boolean refuses(Trust trust, List<Cert> chain) {
        return !chain.isEmpty()
                && (trust.whole || !trust.names.isEmpty())
                && verdicts.computeIfAbsent(List.of(trust, chain), key -> {
                    Set<X500Principal> named = chain.stream()
                            .map(Cert::issuer)
                            .filter(trust.names::contains)
                            .collect(toSet());
                    // The handshake tells what is loaded, where a disk may have changed since. It cannot tell two CAs
                    // of one name apart.
                    if (!trust.names.isEmpty()
                            && (named.isEmpty()
                                    || trust.roots.stream().noneMatch(root -> named.contains(root.subject())))) {
                        return named.isEmpty();
                    }
                    return !new PathBuilder(chain, trust.roots, now)
                            .of(chain.get(0))
                            .defect()
                            .isEmpty();
                });
    }

    private NodeTrust describe(NodeTls station, List<Cert> authorities, List<String> refusedBy) {
        Set<Cert> roots = new LinkedHashSet<>(station.roots);
        roots.addAll(requireNonNullElse(station.clientRoots, List.of()));
        if (!station.namedIssuers.isEmpty() && station.clientRoots == null) {
            roots.removeIf(root -> !station.namedIssuers.contains(root.subject()));
            Set<X500Principal> known = roots.stream().map(Cert::subject).collect(toSet());
            authorities.stream()
                    .filter(each -> each.isSelfIssued()
                            && station.namedIssuers.contains(each.subject())
                            && !known.contains(each.subject()))
                    .forEach(roots::add);
        }
        NodeTrust.Basis basis = station.rootsFrom != null
                ? station.rootsFrom
                : !station.namedIssuers.isEmpty()
                        ? NodeTrust.Basis.HANDSHAKE
                        : roots.isEmpty() ? NodeTrust.Basis.UNKNOWN : NodeTrust.Basis.INFERRED;
        return new NodeTrust(
                survey.scope,
                station.node,
                List.copyOf(station.serves),
                station.dials,
                roots.stream().map(Cert::sha256).toList(),
                basis,
                refusedBy);
    }
}
