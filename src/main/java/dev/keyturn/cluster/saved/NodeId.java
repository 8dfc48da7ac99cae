package dev.keyturn.cluster.saved;

/** Identifies a node of a federation, in which names are unique only within a datacenter. */
public record NodeId(String datacenter, String name) {
    @Override
    public String toString() {
        return datacenter + "/" + name;
    }
}
