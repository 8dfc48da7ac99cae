package dev.keyturn.cert.inventory;

/**
 * Tells where something was seen.
 *
 * @param cluster empty for a file or address that belongs to none; likewise the node
 * @param place a path, an address with its port's name, or an API's
 */
public record Sighting(String cluster, String node, How how, String place) {
    /** Tells what kind of evidence a sighting is. */
    public enum How {
        /** It was shown in a handshake. */
        SERVED,
        /** The node says that it has loaded it. */
        LOADED,
        /** It is in a file, here or on a node. */
        FILE,
        /** It is in the cluster's own lists. */
        PUBLISHED,
        /** It is in Keyturn's preferences. */
        SAVED
    }

    /** Returns the cluster and node, or the place where there is neither. */
    public String owner() {
        return cluster.isEmpty() ? place : node.isEmpty() ? cluster : cluster + "/" + node;
    }

    @Override
    public String toString() {
        return cluster.isEmpty() ? place : owner() + ": " + place;
    }
}
