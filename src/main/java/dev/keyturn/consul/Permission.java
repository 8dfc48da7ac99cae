package dev.keyturn.consul;

/** Something a token may or may not do, such as writing to one node. */
public record Permission(String resource, String segment, String access) {
    public static Permission read(String resource, String segment) {
        return new Permission(resource, segment, "read");
    }

    public static Permission write(String resource, String segment) {
        return new Permission(resource, segment, "write");
    }

    @Override
    public String toString() {
        return resource + ":" + access + (segment.isEmpty() ? "" : " on " + segment);
    }
}
