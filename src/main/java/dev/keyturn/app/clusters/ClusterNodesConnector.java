package dev.keyturn.app.clusters;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cert.journal.ClusterFingerprint;
import dev.keyturn.cert.nodes.CertTimeouts;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.CockroachNodes;
import dev.keyturn.cert.nodes.ConsulNodes;
import dev.keyturn.cluster.live.LiveCluster;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.store.Preferences;
import java.util.List;

/** Opens a cluster of either kind for work on its certificates. */
public record ClusterNodesConnector(Wiring wiring, Preferences preferences) {
    private CertTimeouts waits() {
        return new CertTimeouts(
                wiring.timeout(),
                wiring.pace().proof(),
                wiring.pace().patience(),
                wiring.pace().command());
    }

    public ClusterNodes connect(String cluster) {
        return of(new Clusters(wiring, preferences).open(cluster));
    }

    /** Throws if these settings, which are not yet saved, lead away from an unfinished renewal or rollover. */
    void requireSameCluster(Cluster edited) {
        String cluster = edited.name();
        List<CertRotation> open = new CertRotations(preferences).unfinished(cluster);
        if (!open.isEmpty()) {
            try (ClusterNodes fleet = of(new Clusters(wiring, preferences).open(edited))) {
                ClusterNodes.Census census = fleet.census(List.of());
                open.forEach(rotation -> ClusterFingerprint.requireSameCluster(rotation, census, fleet.savedRoots()));
            }
        }
    }

    private ClusterNodes of(LiveCluster live) {
        return live.match(
                consul -> new ConsulNodes(consul, waits()), cockroach -> new CockroachNodes(cockroach, waits()));
    }
}
