package dev.keyturn.workspace;

import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.HostRules;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.cluster.SavedCockroach;
import dev.keyturn.cluster.SavedCockroaches;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.renewal.CertRotations;
import dev.keyturn.renewal.CockroachFleet;
import dev.keyturn.renewal.ConsulFleet;
import dev.keyturn.renewal.Fleet;
import dev.keyturn.renewal.Landmarks;
import dev.keyturn.renewal.Waits;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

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
        return preferences
                .get(SavedCockroaches.SECTION)
                .find(cluster)
                .map(this::connect)
                .orElseGet(() -> of(new Clusters(wiring, preferences).connect(cluster, Duration.ZERO)));
    }

    /** Throws if these settings, which are not yet saved, lead away from an unfinished renewal or rollover. */
    void requireSameCluster(SavedCluster edited) {
        requireSameCluster(edited.name(), () -> of(new Clusters(wiring, preferences).connect(edited)));
    }

    void requireSameCluster(SavedCockroach edited) {
        requireSameCluster(edited.name(), () -> connect(edited));
    }

    private void requireSameCluster(String cluster, Supplier<Fleet> connect) {
        List<CertRotation> open = preferences.get(CertRotations.SECTION).unfinished(cluster);
        if (!open.isEmpty()) {
            try (Fleet fleet = connect.get()) {
                Fleet.Census census = fleet.census(List.of());
                open.forEach(rotation -> Landmarks.requireSameCluster(rotation, census, fleet.savedRoots()));
            }
        }
    }

    private Fleet connect(SavedCockroach saved) {
        return new CockroachFleet(
                new Cockroaches(wiring, preferences)
                        .connect(saved, preferences.get(HostRules.SECTION).of(saved.name())),
                waits());
    }

    private Fleet of(ConsulCluster cluster) {
        return new ConsulFleet(cluster, waits(), wiring.clock());
    }
}
