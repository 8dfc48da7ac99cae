package dev.keyturn.cluster.saved;

import dev.keyturn.store.Section;
import java.util.List;

/** This section of the preferences holds the CockroachDB clusters.  */
public record CockroachSection(List<SavedCockroach> all) {
    public static final Section<CockroachSection> SECTION =
            new Section<>("cockroach-clusters", CockroachSection.class, new CockroachSection(List.of()));
}
