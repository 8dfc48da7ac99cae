package dev.keyturn.gossip;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds what stands in the way of changing the gossip key. The plan asks, and so does each step. */
record GossipChecks(ConsulCluster cluster, GossipRequest request) {
    /** A member that misses a step could no longer hear the others. */
    List<Blocker> ofMembers(List<Node> members) {
        List<Blocker> blockers = new ArrayList<>();
        cluster.silentDatacentersNow()
                .forEach(silent -> blockers.add(new Blocker(
                        ErrorCode.NODE_DOWN,
                        silent.source() + ": " + silent.message(),
                        "every datacenter has to take part, so fix that first")));
        for (Node node : members) {
            if (node.member().alive() && cluster.hosts().stolen().has(node.id())) {
                blockers.add(new Blocker(
                        ErrorCode.STOLEN_NODE_PRESENT,
                        node.name() + ", whose key was stolen, is still in the pool and would be told the new key",
                        "switch it off or cut it off, then leave it out (--without NODES)"));
            }
            if (!node.member().alive() && !request.leavesOut(node)) {
                blockers.add(new Blocker(
                        ErrorCode.NODE_DOWN,
                        node.name() + (node.member().left() ? " has been stopped" : " is down")
                                + ", and would come back without the new key",
                        "start it, or leave it out if it is gone for good (--without NODES)"));
            }
        }
        return blockers;
    }

    /** Returns the blocker for the nodes whose configuration would keep an old key, unless a holder may be serving them. */
    Optional<Blocker> ofConfigurations(List<KeyConfiguration> configurations) {
        List<KeyConfiguration> kept = configurations.stream()
                .filter(each -> !each.obstacle().isEmpty()
                        && request.holders().stream()
                                .noneMatch(holder -> holder.names(each.node().id())))
                .toList();
        return kept.stream()
                .findFirst()
                .map(first -> new Blocker(
                        ErrorCode.CONFIG_KEEPS_KEY,
                        "Keyturn cannot change the key in the configuration of "
                                + PlainText.few(kept, each -> each.node().name()) + ": " + first.obstacle(),
                        "give it host access, or name the file that has the key (--to file@NODES:PATH)"));
    }
}
