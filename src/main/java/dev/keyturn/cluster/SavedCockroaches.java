package dev.keyturn.cluster;

import dev.keyturn.preferences.Section;
import java.util.List;
import java.util.Optional;

/** This section of the preferences holds the CockroachDB clusters.  */
public record SavedCockroaches(List<SavedCockroach> all) {
    public static final Section<SavedCockroaches> SECTION =
            new Section<>("cockroach-clusters", SavedCockroaches.class, new SavedCockroaches(List.of()));

    public Optional<SavedCockroach> find(String name) {
        return ClusterDirectory.find(all, name);
    }

    public SavedCockroaches with(SavedCockroach cluster) {
        return new SavedCockroaches(ClusterDirectory.with(all, cluster));
    }
}
