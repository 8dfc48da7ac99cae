package dev.keyturn.token.journal;

import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.ghost.SyncMarkers;
import dev.keyturn.net.FanOut;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The markers in the catalog with which a rotation sees that an agent has synced. */
public final class TrialMarkers {
    private TrialMarkers() {}

    /** Removes those that agents have not erased themselves. */
    public static void clear(RotationRun run) {
        ConsulCluster cluster = run.cluster();
        String key = run.now().markerKey();
        if (!run.now().probed().isEmpty()) {
            Map<String, Node> members = cluster.nodes().stream()
                    .collect(Collectors.toMap(Node::name, node -> node, (first, second) -> first));
            FanOut.forEach(run.now().probed(), name -> {
                SyncMarkers probes = new SyncMarkers(cluster, name, key);
                if (!probes.remaining().isEmpty()) {
                    probes.clear(Optional.ofNullable(members.get(name))
                            .flatMap(cluster::agentIfReachable)
                            .map(Agent::api)
                            .orElse(null));
                }
            });
            run.record(edit -> edit.probed.clear());
        }
        if (!run.now().markers().isEmpty()) {
            // A batch's rotations have a node each, and need not all list the catalog.
            FanOut.forEach(
                    run.now().markers().size() == 1 && !cluster.isFederated()
                            ? run.now().markers()
                            : cluster.catalog().nodesMarked(key),
                    node -> cluster.edits().unmark(node, key));
            if (cluster.isFederated()) {
                cluster.acl().deletePolicy(key);
            }
            run.record(edit -> edit.markers.clear());
        }
    }
}
