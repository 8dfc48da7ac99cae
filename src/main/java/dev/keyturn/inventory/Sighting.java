package dev.keyturn.inventory;

/**
 * Where something was seen.
 *
 * @param cluster empty for a file or address that belongs to none; likewise the node
 * @param place a path, an address with its port's name, or an API's
 */
public record Sighting(String cluster, String node, How how, String place) {
    /** The kinds of evidence. */
    public enum How {
        /** In a handshake. */
        SERVED,
        /** The node says that it has loaded it. */
        LOADED,
        /** In a file, here or on a node. */
        FILE,
        /** In the cluster's own lists. */
        PUBLISHED,
        /** In Keyturn's preferences. */
        SAVED
    }

    /** The cluster and node, or the place where there is neither. */
    public String owner() {
        return cluster.isEmpty() ? place : node.isEmpty() ? cluster : cluster + "/" + node;
    }

    @Override
    public String toString() {
        return cluster.isEmpty() ? place : owner() + ": " + place;
    }
}
