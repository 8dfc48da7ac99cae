package dev.keyturn.consul.client;

import java.util.List;
import java.util.stream.Stream;

/** Names something that a token may or may not do, such as writing to one node. */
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

    /** Returns the rights to write the services of these names. An empty name is passed over. */
    public static List<Permission> toWriteServices(String... names) {
        return Stream.of(names)
                .filter(name -> !name.isEmpty())
                .map(name -> write("service", name))
                .toList();
    }

    /** Returns the rights to read what these rights are about, each once. */
    public static List<Permission> toRead(List<Permission> rights) {
        return rights.stream()
                .map(right -> read(right.resource, right.segment))
                .distinct()
                .toList();
    }
}
