package dev.keyturn.cert.journal;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.pki.x509.Cert;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tells the cluster of a renewal or a rollover from any other, by its nodes' identities. Those can be read without a
 * login, and while the certificates have expired.
 */
public final class ClusterFingerprint {
    private ClusterFingerprint() {}

    /** Returns the servers' identities, since the nodes that are renewed may all be gone by the time of a resume. */
    public static Set<String> of(ClusterNodes.Census census) {
        return identities(census.sites().stream().filter(CertNode::server));
    }

    /** A census that has found no node shows nothing either way. */
    public static void requireSameCluster(CertRotation rotation, ClusterNodes.Census census, List<Cert> savedRoots) {
        Set<String> known = identities(rotation.allSites().stream());
        known.addAll(rotation.landmarks());
        Set<String> found = identities(census.sites().stream());
        if (!known.isEmpty() && !found.isEmpty() && Collections.disjoint(known, found)) {
            throw refusal(rotation, "it has none of the nodes that it had then");
        }
        // CockroachDB's nodes go by their addresses, which two clusters may have in common.
        CaTransition cas = rotation.kind().changesCaFiles() ? rotation.cas() : null;
        if (cas != null
                && !cas.ownTrustPem().isEmpty()
                && savedRoots.stream().noneMatch(ca -> ca.hasTwinIn(cas.both()) || ca.hasTwinIn(cas.ownTrust()))) {
            throw refusal(rotation, "its CA file has neither the old CA nor the new one");
        }
    }

    private static Set<String> identities(Stream<CertNode> sites) {
        return sites.map(CertNode::identity)
                .filter(each -> !each.isEmpty())
                .collect(Collectors.toCollection(HashSet::new));
    }

    private static KeyturnException refusal(CertRotation rotation, String evidence) {
        return new KeyturnException(
                ErrorCode.OTHER_CLUSTER,
                rotation.cluster() + " is not the cluster on which rotation " + rotation.id() + " began: " + evidence,
                "keep " + rotation.cluster()
                        + " pointed at that one, and add the other under a name of its own; or forget the rotation");
    }
}
