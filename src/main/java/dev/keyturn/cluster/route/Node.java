package dev.keyturn.cluster.route;

import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.consul.tls.Member;

/**
 * Pairs a member of the cluster with the way to it.
 *
 * @param name what it is called here: {@code DC/NAME} in another datacenter, or where another has the same name
 */
public record Node(Member member, Route route, String name) {
    public NodeId id() {
        return new NodeId(member.datacenter(), member.name());
    }
}
