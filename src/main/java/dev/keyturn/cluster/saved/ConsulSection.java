package dev.keyturn.cluster.saved;

import dev.keyturn.base.Secret;
import dev.keyturn.store.Section;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** This section of the preferences holds the Consul clusters. */
public record ConsulSection(List<SavedConsul> all) {
    public static final Section<ConsulSection> SECTION =
            new Section<>("consul-clusters", ConsulSection.class, new ConsulSection(List.of()));

    public Optional<SavedConsul> find(String name) {
        return ClusterDirectory.find(all, name);
    }

    /** Returns the cluster with this name or, given none, the only one. Throws if there is no such cluster. */
    public SavedConsul choose(@Nullable String name) {
        return ClusterDirectory.choose(all, name);
    }

    public ConsulSection with(SavedConsul cluster) {
        return new ConsulSection(ClusterDirectory.with(all, cluster));
    }

    /** Changes every cluster that signs in with the token, since one may be saved under two names. */
    public ConsulSection replacingToken(Secret from, Secret to) {
        return new ConsulSection(
                all.stream().map(cluster -> cluster.replacingToken(from, to)).toList());
    }
}
