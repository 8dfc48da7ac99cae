package dev.keyturn.cluster;

/** A node of a federation: names are unique only within a datacenter. */
public record NodeId(String datacenter, String name) {
    @Override
    public String toString() {
        return datacenter + "/" + name;
    }
}
