package dev.keyturn.cluster.route;

import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodeTemplate;
import dev.keyturn.cockroach.CockroachNode;

/** Describes a node as host access needs to know it, whatever its cluster's kind. A CockroachDB node has no datacenter. */
public record NodeAddress(NodeId id, String address) {
    public static NodeAddress of(Node node) {
        return new NodeAddress(node.id(), node.member().address());
    }

    public static NodeAddress of(CockroachNode node) {
        return new NodeAddress(new NodeId("", node.name()), node.host());
    }

    public String name() {
        return id.name();
    }

    /** Throws if a value is not plain enough. */
    public String fill(String template) {
        return NodeTemplate.fill(template, name(), address);
    }
}
