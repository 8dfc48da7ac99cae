package dev.keyturn.app.tokens;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.app.clusters.OwnTokenRotation;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.TemporaryTokenLedger;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.OwnTokenRecords;
import dev.keyturn.token.rotation.Rotations;
import java.time.Duration;
import java.util.function.Consumer;

/** Keyturn's own tokens on the saved clusters. */
public record OwnTokens(
        Wiring wiring, Preferences preferences, Clusters clusters, Rotations rotations, Procedures procedures) {

    public OwnTokenRecords saved() {
        return preferences.get(OwnTokenRecords.SECTION);
    }

    /** On a cluster that is adopted already, it rotates them now. */
    public void adopt(String cluster) {
        with(cluster, own -> own.mint(false));
    }

    /** Says whether it did. Not while they are part of a rotation, or one runs there: its trial would hear the refusals. */
    public boolean rotateIfDue(String cluster) {
        boolean due = saved().of(cluster)
                        .filter(adoption ->
                                OwnTokenRotation.isDue(adoption, wiring.clock().instant()))
                        .isPresent()
                && rotations.records().unfinished().stream()
                        .noneMatch(each -> each.cluster().equals(cluster)
                                && (procedures.isLocked(each.leadId())
                                        || each.terms().holders().contains(Holder.KEYTURN)));
        if (due) {
            with(cluster, own -> own.mint(true));
        }
        return due;
    }

    /** Deletes those that were replaced by hand and could not be deleted then, and what an interrupted Keyturn had lent to agents. */
    public void deleteLeftovers(String cluster) {
        TemporaryTokenLedger loans = new TemporaryTokenLedger(preferences);
        boolean retired = saved().of(cluster)
                .filter(each -> each.since() == null && !each.retired().isEmpty())
                .isPresent();
        if (retired || loans.hasAny(cluster)) {
            with(cluster, own -> {
                loans.collect(own.cluster());
                if (retired) {
                    own.deleteRetired();
                }
            });
        }
    }

    /** Deletes them, and then forgets the cluster. */
    public void deleteAndRemove(String cluster) {
        Clusters.requireSettled(preferences, cluster);
        with(cluster, own -> {
            new TemporaryTokenLedger(preferences).collect(own.cluster());
            own.delete();
        });
        clusters.remove(cluster);
    }

    private void with(String cluster, Consumer<OwnTokenRotation> work) {
        try (ConsulCluster live = clusters.connect(cluster, Duration.ZERO)) {
            work.accept(clusters.ownTokens(live));
        }
    }
}
