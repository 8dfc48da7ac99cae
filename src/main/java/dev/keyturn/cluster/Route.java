package dev.keyturn.cluster;

import dev.keyturn.net.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * How a node's API is reached. Every connection to a node is made through its route.
 *
 * @param ssh the machine that dials the endpoint; null for this one
 */
public record Route(
        Endpoint endpoint, Origin origin, @Nullable String ssh) {
    /** Where the endpoint comes from. */
    public enum Origin {
        /** The member's address, with the cluster's agent port. */
        PORT_RULE,
        /** An address that the administrator gave for this node. */
        OVERRIDE,
        /** One of the cluster's own addresses, at which this node answers. */
        CLUSTER_ADDRESS,
        /** The address that its host access gives, as the node itself sees it. */
        ON_HOST
    }

    /** With its scheme. */
    public String describe() {
        return endpoint + way();
    }

    @Override
    public String toString() {
        return endpoint.authority() + way();
    }

    private String way() {
        return ssh == null ? "" : (origin == Origin.ON_HOST ? " on " : " via ") + ssh;
    }
}
