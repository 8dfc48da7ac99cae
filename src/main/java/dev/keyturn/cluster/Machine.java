package dev.keyturn.cluster;

import dev.keyturn.cockroach.CockroachNode;

/** Describes a node as host access needs to know it, whatever its cluster's kind. A CockroachDB node has no datacenter. */
public record Machine(NodeId id, String address) {
    public static Machine of(Node node) {
        return new Machine(node.id(), node.member().address());
    }

    public static Machine of(CockroachNode node) {
        return new Machine(new NodeId("", node.name()), node.host());
    }

    public String name() {
        return id.name();
    }

    /** Throws if a value is not plain enough. */
    public String fill(String template) {
        return NodeTemplate.fill(template, name(), address);
    }
}
