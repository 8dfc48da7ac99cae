package dev.keyturn.token.plan;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenUses;
import dev.keyturn.token.journal.Delivery;
import java.util.List;

/** The plan's look at the other datacenters, and at the tokens that they replicate with. */
record FederationChecks(ConsulCluster cluster, List<Delivery> deliveries, PlanFindings findings) {
    static final Permission REPLICATES = Permission.write("acl", "");

    void run(TokenWithSecret old, boolean emptied) {
        List<NotChecked> silent = cluster.silentDatacenters();
        if (!silent.isEmpty()) {
            findings.block(
                    ErrorCode.DATACENTER_UNCHECKED,
                    "the token is global, and these datacenters were not checked: "
                            + PlainText.few(silent, NotChecked::source),
                    silent.get(0).message() + "; fix that first"
                            + (emptied ? ". One that replicates with this token would erase its config entries" : ""));
        }
        if (!cluster.isFederated()) {
            return;
        }
        boolean able =
                !cluster.acl().allowedOrAll(old.secret(), List.of(REPLICATES)).isEmpty();
        for (String datacenter : cluster.datacenters()) {
            if (cluster.replication().follows(datacenter)) {
                secondary(datacenter, old, able, emptied);
            }
        }
    }

    private void secondary(String datacenter, TokenWithSecret old, boolean able, boolean emptied) {
        List<Node> servers = cluster.only(datacenter).nodes().stream()
                .filter(node -> node.member().server())
                .toList();
        List<Node> left = servers.stream()
                .filter(node -> deliveries.stream()
                        .noneMatch(each -> each.holder().isSlot(AgentSlot.REPLICATION)
                                && node.id().equals(each.node())))
                .toList();
        List<Secret> onDisks = FanOut.map(left, this::replicationToken);
        String all = left.stream()
                .map(node -> Holder.agent(node.name(), AgentSlot.REPLICATION).toString())
                .collect(joining(" and "));
        if (left.size() < servers.size() && (!able || old.token().isLocal())) {
            findings.block(
                    ErrorCode.AGENT_LACKS_RIGHTS,
                    "the token is not a global one with acl:write, so " + datacenter + " could not replicate with it",
                    "leave those slots out: a secondary erases the config entries that its token may not read");
        } else if (!left.isEmpty() && (left.size() < servers.size() || onDisks.contains(old.secret()))) {
            findings.add(Blocker.liftedBy(
                    left.stream()
                            .map(node -> Holder.agent(node.name(), AgentSlot.REPLICATION))
                            .toList(),
                    ErrorCode.REPLICATION_INCOMPLETE,
                    "any server of " + datacenter + " may become its leader, and "
                            + PlainText.few(left, Node::name)
                            + " would be left with the old replication token",
                    "add " + all));
        } else if (able && onDisks.contains(Secret.of("")) && emptied) {
            findings.block(
                    ErrorCode.DATACENTER_UNCHECKED,
                    datacenter
                            + " may replicate with this token, and would erase its config entries when the token loses its grants",
                    "add " + all
                            + "; or give Keyturn host access to those servers, or make sure yourself that they have another");
        } else if (able && onDisks.contains(Secret.of("")) && !old.token().isLocal()) {
            findings.warn("If " + datacenter + " replicates with this token, add " + all
                    + ". The trial finds out with an empty keyturn-probe policy.");
        }
    }

    /** Returns empty where the disk does not tell. */
    private Secret replicationToken(Node server) {
        try {
            return TokenUses.inSlot(new AgentDisk(cluster, server), AgentSlot.REPLICATION);
        } catch (KeyturnException e) {
            return Secret.of("");
        }
    }
}
