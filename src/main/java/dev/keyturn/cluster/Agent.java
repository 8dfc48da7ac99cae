package dev.keyturn.cluster;

import dev.keyturn.consul.AgentApi;
import dev.keyturn.consul.AgentInfo;

/** An instance proves that an agent has just shown itself to be the node meant. */
public record Agent(Node node, AgentApi api, AgentInfo info) {
    public String name() {
        return node.name();
    }
}
