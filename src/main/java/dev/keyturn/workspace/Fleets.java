package dev.keyturn.workspace;

import dev.keyturn.cluster.Cluster;
import dev.keyturn.cluster.LiveCluster;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.renewal.CertRotations;
import dev.keyturn.renewal.CockroachFleet;
import dev.keyturn.renewal.ConsulFleet;
import dev.keyturn.renewal.Fleet;
import dev.keyturn.renewal.Landmarks;
import dev.keyturn.renewal.Waits;
import java.util.List;

/** Opens a cluster of either kind for work on its certificates. */
record Fleets(Wiring wiring, Preferences preferences) {
    Waits waits() {
        return new Waits(
                wiring.timeout(),
                wiring.pace().proof(),
                wiring.pace().patience(),
                wiring.pace().command());
    }

    Fleet connect(String cluster) {
        return of(new Clusters(wiring, preferences).open(cluster));
    }

    /** Throws if these settings, which are not yet saved, lead away from an unfinished renewal or rollover. */
    void requireSameCluster(Cluster edited) {
        String cluster = edited.name();
        List<CertRotation> open = new CertRotations(preferences).unfinished(cluster);
        if (!open.isEmpty()) {
            try (Fleet fleet = of(new Clusters(wiring, preferences).open(edited))) {
                Fleet.Census census = fleet.census(List.of());
                open.forEach(rotation -> Landmarks.requireSameCluster(rotation, census, fleet.savedRoots()));
            }
        }
    }

    private Fleet of(LiveCluster live) {
        return live.match(
                consul -> new ConsulFleet(consul, waits(), wiring.clock()),
                cockroach -> new CockroachFleet(cockroach, waits()));
    }
}
