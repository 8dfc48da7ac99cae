package dev.keyturn.cluster;

import dev.keyturn.base.Secret;
import dev.keyturn.preferences.Section;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** This section of the preferences holds the Consul clusters. */
public record SavedClusters(List<SavedCluster> all) {
    public static final Section<SavedClusters> SECTION =
            new Section<>("consul-clusters", SavedClusters.class, new SavedClusters(List.of()));

    public Optional<SavedCluster> find(String name) {
        return ClusterDirectory.find(all, name);
    }

    /** Returns the cluster with this name or, given none, the only one. Throws if there is no such cluster. */
    public SavedCluster choose(@Nullable String name) {
        return ClusterDirectory.choose(all, name);
    }

    public SavedClusters with(SavedCluster cluster) {
        return new SavedClusters(ClusterDirectory.with(all, cluster));
    }

    /** Changes every cluster that signs in with the token, since one may be saved under two names. */
    public SavedClusters replacingToken(Secret from, Secret to) {
        return new SavedClusters(all.stream()
                .map(cluster -> !cluster.signsInWith(from)
                        ? cluster
                        : cluster.withTokens(
                                from.equals(cluster.token()) ? to : cluster.token(),
                                from.equals(cluster.agentToken()) ? to : cluster.agentToken()))
                .toList());
    }
}
