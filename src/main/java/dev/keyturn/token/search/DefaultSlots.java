package dev.keyturn.token.search;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.agent.AgentApi;
import dev.keyturn.net.FanOut;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The agents' default tokens, which are the only ones that the API shows.
 *
 * @param byAccessor the agents that use each token for requests which bring none
 * @param dead the agents whose default token does not exist
 */
record DefaultSlots(Map<String, List<Node>> byAccessor, List<Node> dead, List<NotChecked> unchecked) {
    private record Answer(
            Node node,
            Optional<AclToken> token,
            boolean dead,
            @Nullable String failure) {}

    /** Finding the dead ones takes a further call to each agent that shows no token. */
    static DefaultSlots read(ConsulCluster cluster, boolean findDead) {
        DefaultSlots slots = new DefaultSlots(new HashMap<>(), new ArrayList<>(), new ArrayList<>());
        List<Node> nodes = cluster.nodes();
        if (nodes.isEmpty()) {
            slots.unchecked.add(new NotChecked("agents", "Keyturn's token may not read any node"));
        }
        for (Answer answer : FanOut.map(nodes, node -> ask(cluster, node, findDead))) {
            answer.token.ifPresent(token -> slots.byAccessor
                    .computeIfAbsent(token.accessor(), any -> new ArrayList<>())
                    .add(answer.node));
            if (answer.dead) {
                slots.dead.add(answer.node);
            }
            if (answer.failure != null) {
                slots.unchecked.add(new NotChecked(answer.node.name(), answer.failure));
            }
        }
        return slots;
    }

    List<Node> having(String accessor) {
        return byAccessor.getOrDefault(accessor, List.of());
    }

    private static Answer ask(ConsulCluster cluster, Node node, boolean findDead) {
        try {
            AgentApi agent = cluster.agent(node).api();
            Optional<AclToken> token = agent.defaultToken();
            return new Answer(node, token, findDead && token.isEmpty() && agent.hasDeadDefaultToken(), null);
        } catch (KeyturnException e) {
            return new Answer(node, Optional.empty(), false, e.getMessage());
        }
    }
}
