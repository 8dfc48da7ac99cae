package dev.keyturn.app.tokens;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.ghost.GhostCounts;
import dev.keyturn.ghost.GhostReport;
import dev.keyturn.ghost.GhostScan;
import dev.keyturn.ghost.Repair;
import dev.keyturn.ghost.Repairs;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.journal.RotationRecords;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Scans a saved cluster for ghosts, and repairs them. */
public record Ghosts(Wiring wiring, Preferences preferences, Clusters clusters) {

    public GhostReport scan(
            String cluster, Duration settle, Consumer<GhostScan.Progress> progress, Cancellation cancellation) {
        try (ConsulCluster live = clusters.connect(cluster, Duration.ZERO)) {
            Map<String, List<Secret>> unloaded = new RotationRecords(preferences).unloadedSuccessors(cluster);
            GhostReport report = GhostScan.run(live, settle, unloaded, wiring.ticker(), progress, cancellation);
            preferences.update(draft -> draft.change(
                    GhostCounts.SECTION,
                    counts -> counts.with(cluster, wiring.clock().instant(), report)));
            return report;
        }
    }

    /** Returns what each cluster's last scan found, less what has been repaired since. */
    public GhostCounts counts() {
        return preferences.get(GhostCounts.SECTION);
    }

    public Repair preview(String cluster, Repair.Request request) {
        try (ConsulCluster live = clusters.connect(cluster, Duration.ZERO)) {
            return repairs(live).preview(request);
        }
    }

    /** Returns what the catalog shows afterwards. The listener hears of a wait for the servers, and of its end. */
    public String repair(Repair previewed, Consumer<Optional<String>> outage) {
        try (ConsulCluster live =
                clusters.connect(previewed.cluster(), wiring.pace().patience())) {
            live.onOutage(outage);
            return repairs(live).carryOut(previewed);
        }
    }

    private Repairs repairs(ConsulCluster live) {
        return new Repairs(live, preferences, wiring.clock(), wiring.pace().proof());
    }
}
