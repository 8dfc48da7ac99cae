package dev.keyturn.cert.renewal;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.NodeProgress;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.host.Host;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.Execution;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Deletes the keys that a renewal or a rollover kept on the nodes, once no rollback can use them. */
public record OldKeys(Function<String, ClusterNodes> fleets, Clock clock) {
    /** Returns the nodes where that failed, which are tried again next time. */
    public List<NotChecked> deleteIfDue(Execution<CertRotation> execution) {
        if (!isDue(execution.journal())) {
            return List.of();
        }
        List<NotChecked> left = delete(execution.journal());
        if (left.isEmpty()) {
            execution.commit(Change.of(rotation -> rotation.marked(CertRotation.Mark.OLD_KEYS_GONE)));
        }
        return left;
    }

    /** A node that is half changed keeps them, since they may be the only pair that works there. */
    List<NotChecked> delete(CertRotation rotation) {
        // One that was left out of a finished rotation is gone for good, or has to be mended by hand.
        List<NodeProgress> nodes = rotation.nodes().stream()
                .filter(node -> !rotation.finished() || !rotation.request().leavesOut(node.site()))
                .filter(node -> !node.site().byHand() && !node.site().leaves().isEmpty())
                .filter(node -> !node.issued().isEmpty() || !node.goal().isEmpty() || node.isSettled())
                .toList();
        if (nodes.isEmpty() || rotation.has(CertRotation.Mark.OLD_KEYS_GONE)) {
            return List.of();
        }
        try (ClusterNodes fleet = fleets.apply(rotation.cluster())) {
            return FanOut.present(nodes, node -> delete(fleet, node, rotation.tag()));
        }
    }

    public boolean isDue(CertRotation rotation) {
        return rotation.finished()
                && !rotation.has(CertRotation.Mark.OLD_KEYS_GONE)
                && rotation.rollbackUntil()
                        .filter(end -> !end.isBefore(clock.instant()))
                        .isEmpty();
    }

    /** Returns why the node may still have a key, if it may. */
    private static Optional<NotChecked> delete(ClusterNodes fleet, NodeProgress node, String tag) {
        CertNode site = node.site();
        String kept = "it may still have an old key in a file *." + tag + ": ";
        if (node.unsettled()) {
            return Optional.of(new NotChecked(site.name(), kept + "its change was neither finished nor undone"));
        }
        try {
            Host host = fleet.host(site);
            site.leaves().forEach(leaf -> leaf.on(host).deleteKept(tag));
            return Optional.empty();
        } catch (KeyturnException e) {
            return Optional.of(new NotChecked(site.name(), kept + e.getMessage()));
        }
    }
}
