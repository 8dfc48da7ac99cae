package dev.keyturn.cluster.live;

import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.agent.AgentApi;
import dev.keyturn.consul.config.AgentInfo;

/** An instance proves that an agent has just shown itself to be the node meant. */
public record Agent(Node node, AgentApi api, AgentInfo info) {
    public String name() {
        return node.name();
    }
}
