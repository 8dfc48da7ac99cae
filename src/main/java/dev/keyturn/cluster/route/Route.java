package dev.keyturn.cluster.route;

import dev.keyturn.net.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * Says how a node's API is reached. Every connection to a node is made through its route.
 *
 * @param ssh the machine that dials the endpoint; null for this one
 */
public record Route(
        Endpoint endpoint, Origin origin, @Nullable String ssh) {
    /** Says where the endpoint comes from. */
    public enum Origin {
        /** The endpoint is the member's address, with the cluster's agent port. */
        PORT_RULE,
        /** The endpoint is an address that the administrator gave for this node. */
        OVERRIDE,
        /** The endpoint is one of the cluster's own addresses, at which this node answers. */
        CLUSTER_ADDRESS,
        /** The endpoint is the address that the node's host access gives, as the node itself sees it. */
        ON_HOST
    }

    /** Describes the route with its scheme, which {@link #toString} leaves out. */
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
