package dev.keyturn.cluster;

import dev.keyturn.net.Endpoint;

/** How a node's API is reached. Every connection to a node is made through its route. */
public record Route(Endpoint endpoint, Origin origin) {
    /** Where the endpoint comes from. */
    public enum Origin {
        /** The member's address, with the cluster's agent port. */
        PORT_RULE,
        /** An address that the administrator gave for this node. */
        OVERRIDE,
        /** One of the cluster's own addresses, at which this node answers. */
        CLUSTER_ADDRESS
    }
}
