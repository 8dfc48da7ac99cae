package dev.keyturn.cert.inventory.check;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.path.PathBuilder.Verdict;
import dev.keyturn.pki.x509.Cert;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.security.auth.x500.X500Principal;

/** Finds who cannot verify whom, and who is left on an old root, among one cluster's nodes. */
public final class TrustMatrix {
    /** This is the remedy for a certificate that somebody installed, and that is under an old root. */
    public static final String REISSUE = "issue it a certificate from the new CA before the old one is removed";

    private final ScanCollector survey;
    private final List<NodeTls> nodes;
    private final Map<List<Object>, Boolean> verdicts = new HashMap<>();

    /** Holds all that a verdict depends on, so that nodes which are alike are judged once. */
    private record Trust(Set<Cert> roots, boolean whole, Set<X500Principal> names) {}

    private TrustMatrix(ScanCollector survey, List<NodeTls> nodes) {
        this.survey = survey;
        this.nodes = nodes;
    }

    /** Judges the nodes of one cluster, but for those on which no port showed a certificate. */
    public static void check(ScanCollector survey, List<NodeTls> nodes) {
        List<NodeTls> serving =
                nodes.stream().filter(each -> !each.serves.isEmpty()).toList();
        TrustMatrix matrix = new TrustMatrix(survey, serving);
        matrix.flagStragglers();
        List<Cert> authorities =
                survey.certificates().stream().filter(Cert::isAuthority).toList();
        serving.forEach(nodeTls -> survey.add(matrix.describe(nodeTls, authorities, matrix.flagRefusals(nodeTls))));
        List<String> unknown = serving.stream()
                .filter(each -> each.rootsFrom == null && each.namedIssuers.isEmpty())
                .map(each -> each.node)
                .sorted()
                .toList();
        if (serving.size() > 1 && !unknown.isEmpty()) {
            survey.note(
                    "which peers " + PlainText.few(unknown) + " can verify was not checked, which takes host access");
        }
    }

    /** Returns the peers that cannot verify the node, in either direction. */
    private List<String> flagRefusals(NodeTls nodeTls) {
        Set<String> dialled = new TreeSet<>();
        Set<String> dialling = new TreeSet<>();
        for (NodeTls peer : nodes) {
            if (peer.isDialledBy(nodeTls) && peer.verifiesDiallers && refuses(ofDiallers(peer), nodeTls.outbound)) {
                dialled.add(peer.node);
            }
            if (nodeTls.isDialledBy(peer) && refuses(ofServers(peer), nodeTls.inbound)) {
                dialling.add(peer.node);
            }
        }
        if (!dialled.isEmpty()) {
            String what =
                    requireNonNull(nodeTls.dials).id().isEmpty() ? "an automatic certificate from this CA" : "this";
            flag(nodeTls, nodeTls.outbound, dialled, "dials out with " + what + " (inferred from its configuration)");
        }
        if (!dialling.isEmpty() && !(nodeTls.inbound.equals(nodeTls.outbound) && dialled.containsAll(dialling))) {
            flag(nodeTls, nodeTls.inbound, dialling, "serves this");
        }
        dialled.addAll(dialling);
        return List.copyOf(dialled);
    }

    /** Flags the installed certificates that are under another root than the newest that a node already has. */
    private void flagStragglers() {
        PathBuilder chains = survey.paths();
        Map<NodeTls, Verdict> anchored = new LinkedHashMap<>();
        nodes.forEach(nodeTls -> nodeTls.installed.ifPresent(leaf -> anchored.put(nodeTls, chains.of(leaf))));
        anchored.values().removeIf(verdict -> !verdict.anchored());
        anchored.forEach((nodeTls, own) -> anchored.entrySet().stream()
                .filter(other -> other.getKey().group.equals(nodeTls.group)
                        && isNewer(other.getValue().top(), own.top()))
                .findFirst()
                .map(other -> oldRoot(nodeTls.node, own.top(), other.getKey().node + " is on a newer one", REISSUE))
                .ifPresent(finding -> survey.flag(own.certificate(), finding)));
    }

    private static boolean isNewer(Cert root, Cert than) {
        return !root.isTwinOf(than) && root.notBefore().isAfter(than.notBefore());
    }

    public static Finding oldRoot(String node, Cert root, String because, String remedy) {
        String day = PlainText.time(root.notBefore()).substring(0, 10);
        return Code.OLD_ROOT.warning(
                node + " is still on the root '" + root.name() + "' of " + day + ", while " + because, remedy);
    }

    private void flag(NodeTls nodeTls, List<Cert> chain, Set<String> peers, String how) {
        String message = nodeTls.node + " " + how + ", which " + PlainText.few(peers)
                + " cannot verify; connections that are open hide that until a restart";
        String remedy = "give those nodes its CA and reload them, or issue it under one that they trust";
        survey.flag(chain.get(0), Code.CANNOT_VERIFY.critical(message, remedy));
    }

    private static Trust ofDiallers(NodeTls nodeTls) {
        return new Trust(
                nodeTls.clientRoots == null ? nodeTls.roots : Set.copyOf(nodeTls.clientRoots),
                nodeTls.rootsFrom != null,
                Set.copyOf(nodeTls.namedIssuers));
    }

    /** The names are those of the pool for diallers, which is the same one unless the node has two. */
    private static Trust ofServers(NodeTls nodeTls) {
        return new Trust(
                nodeTls.roots,
                nodeTls.rootsFrom != null,
                nodeTls.clientRoots == null ? Set.copyOf(nodeTls.namedIssuers) : Set.of());
    }

    /** Returns false also where too little is known. Dates are left to each certificate's own findings. */
    private boolean refuses(Trust trust, List<Cert> chain) {
        if (chain.isEmpty() || (!trust.whole && trust.names.isEmpty())) {
            return false;
        }
        return verdicts.computeIfAbsent(List.of(trust, chain), key -> {
            Set<X500Principal> named = chain.stream()
                    .map(Cert::issuer)
                    .filter(trust.names::contains)
                    .collect(toSet());
            // The handshake tells what is loaded, where a disk may have changed since.
            // It cannot tell two CAs of one name apart.
            if (!trust.names.isEmpty() && trust.roots.stream().noneMatch(root -> named.contains(root.subject()))) {
                return named.isEmpty();
            }
            PathBuilder paths = new PathBuilder(chain, trust.roots, survey.horizon.now());
            return !paths.of(chain.get(0)).defect().isEmpty();
        });
    }

    private NodeTrust describe(NodeTls nodeTls, List<Cert> authorities, List<String> refusedBy) {
        Set<Cert> roots = new LinkedHashSet<>(nodeTls.roots);
        roots.addAll(requireNonNullElse(nodeTls.clientRoots, List.of()));
        if (!nodeTls.namedIssuers.isEmpty() && nodeTls.clientRoots == null) {
            roots.removeIf(root -> !nodeTls.namedIssuers.contains(root.subject()));
            Set<X500Principal> known = roots.stream().map(Cert::subject).collect(toSet());
            authorities.stream()
                    .filter(each -> each.isSelfIssued()
                            && nodeTls.namedIssuers.contains(each.subject())
                            && !known.contains(each.subject()))
                    .forEach(roots::add);
        }
        NodeTrust.Basis basis = nodeTls.rootsFrom != null
                ? nodeTls.rootsFrom
                : !nodeTls.namedIssuers.isEmpty()
                        ? NodeTrust.Basis.HANDSHAKE
                        : roots.isEmpty() ? NodeTrust.Basis.UNKNOWN : NodeTrust.Basis.INFERRED;
        return new NodeTrust(
                survey.scope,
                nodeTls.node,
                List.copyOf(nodeTls.serves),
                nodeTls.dials,
                roots.stream().map(Cert::sha256).toList(),
                basis,
                refusedBy);
    }
}
