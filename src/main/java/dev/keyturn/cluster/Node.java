package dev.keyturn.cluster;

import dev.keyturn.consul.Member;

/** A member of the cluster, with the way to it. */
public record Node(Member member, Route route) {
    public NodeId id() {
        return new NodeId(member.datacenter(), member.name());
    }

    public String name() {
        return member.name();
    }
}
