package dev.keyturn.cluster.saved;

import dev.keyturn.store.Section;
import java.util.List;
import java.util.Optional;

/** This section of the preferences holds the CockroachDB clusters.  */
public record CockroachSection(List<SavedCockroach> all) {
    public static final Section<CockroachSection> SECTION =
            new Section<>("cockroach-clusters", CockroachSection.class, new CockroachSection(List.of()));

    public Optional<SavedCockroach> find(String name) {
        return ClusterDirectory.find(all, name);
    }

    public CockroachSection with(SavedCockroach cluster) {
        return new CockroachSection(ClusterDirectory.with(all, cluster));
    }
}
