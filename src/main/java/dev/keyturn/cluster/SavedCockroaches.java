package dev.keyturn.cluster;

import dev.keyturn.preferences.Section;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The preferences' section of CockroachDB clusters. A name belongs to one cluster, of either kind. */
public record SavedCockroaches(List<SavedCockroach> all) {
    public static final Section<SavedCockroaches> SECTION =
            new Section<>("cockroach-clusters", SavedCockroaches.class, new SavedCockroaches(List.of()));

    public Optional<SavedCockroach> find(String name) {
        return all.stream().filter(cluster -> cluster.name().equals(name)).findFirst();
    }

    public SavedCockroaches with(SavedCockroach cluster) {
        return new SavedCockroaches(Stream.concat(without(cluster.name()).all.stream(), Stream.of(cluster))
                .sorted(Comparator.comparing(SavedCockroach::name))
                .toList());
    }

    public SavedCockroaches without(String name) {
        return new SavedCockroaches(
                all.stream().filter(cluster -> !cluster.name().equals(name)).toList());
    }
}
