package dev.keyturn.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.preferences.Section;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The preferences' section of Consul clusters. */
public record SavedClusters(List<SavedCluster> all) {
    public static final Section<SavedClusters> SECTION =
            new Section<>("consul-clusters", SavedClusters.class, new SavedClusters(List.of()));

    public Optional<SavedCluster> find(String name) {
        return all.stream().filter(cluster -> cluster.name().equals(name)).findFirst();
    }

    /** The cluster with this name or, given none, the only one. */
    public SavedCluster choose(@Nullable String name) {
        return find(choose(all.stream().map(SavedCluster::name).toList(), name)).orElseThrow();
    }

    /** The name if it is among these or, given none, the only one. */
    public static String choose(List<String> names, @Nullable String name) {
        if (names.isEmpty()) {
            throw new BadInputException(
                    "no cluster has been added yet",
                    "add one: keyturn cluster add NAME --consul URL --ca-file F --token-file F");
        }
        if (name != null && !names.contains(name)) {
            throw new BadInputException(
                    "there is no cluster '" + name + "'", "the clusters are: " + String.join(", ", names));
        }
        if (name == null && names.size() > 1) {
            throw new BadInputException(
                    "there are several clusters", "choose one with --cluster: " + String.join(", ", names));
        }
        return requireNonNullElse(name, names.get(0));
    }

    public SavedClusters with(SavedCluster cluster) {
        return new SavedClusters(Stream.concat(without(cluster.name()).all.stream(), Stream.of(cluster))
                .sorted(Comparator.comparing(SavedCluster::name))
                .toList());
    }

    public SavedClusters without(String name) {
        return new SavedClusters(
                all.stream().filter(cluster -> !cluster.name().equals(name)).toList());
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
