package dev.keyturn.cluster.saved;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Transaction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks up the saved clusters of all kinds. Each kind has a section of its own in the preferences. */
public record ClusterDirectory(List<Cluster> all) {
    public static ClusterDirectory of(Sections sections) {
        List<Cluster> all = new ArrayList<>(sections.get(ConsulSection.SECTION).all());
        all.addAll(sections.get(CockroachSection.SECTION).all());
        return new ClusterDirectory(List.copyOf(all));
    }

    public List<String> names() {
        return all.stream().map(Cluster::name).sorted().toList();
    }

    public Optional<Cluster> find(String name) {
        return find(all, name);
    }

    /** Returns the cluster with this name or, given none, the only one. Throws if there is no such cluster. */
    public Cluster choose(@Nullable String name) {
        return choose(all, name);
    }

    /** Chooses among the Consul clusters, and says so if the one meant is of another kind. */
    public SavedConsul chooseConsul(@Nullable String name) {
        List<SavedConsul> consuls = consuls();
        Optional<Cluster> meant =
                name == null ? all.stream().filter(each -> consuls.isEmpty()).findFirst() : find(name);
        if (meant.isPresent() && !(meant.get() instanceof SavedConsul)) {
            throw new BadInputException(
                    "this command is for Consul, and " + requireNonNullElse(name, "every saved cluster") + " is "
                            + meant.get().match(consul -> "Consul", cockroach -> "CockroachDB"),
                    "name a Consul cluster with --cluster");
        }
        return choose(consuls, name);
    }

    public List<SavedConsul> consuls() {
        return ofKind(all, SavedConsul.class);
    }

    public void requireFreeName(String name) {
        if (find(name).isPresent()) {
            throw new KeyturnException(
                    ErrorCode.NAME_TAKEN,
                    "there is a cluster '" + name + "' already",
                    "choose another name, or change that one ('keyturn cluster update')");
        }
    }

    static <C extends Cluster> Optional<C> find(List<C> clusters, String name) {
        return clusters.stream().filter(cluster -> cluster.name().equals(name)).findFirst();
    }

    static <C extends Cluster> C choose(List<C> clusters, @Nullable String name) {
        if (clusters.isEmpty()) {
            throw new BadInputException(
                    "no cluster has been added yet",
                    "add one: keyturn cluster add NAME --consul URL --ca-file F --token-file F");
        }
        String names = clusters.stream().map(Cluster::name).sorted().collect(joining(", "));
        if (name == null && clusters.size() > 1) {
            throw new BadInputException("there are several clusters", "choose one with --cluster: " + names);
        }
        return name == null
                ? clusters.get(0)
                : find(clusters, name)
                        .orElseThrow(() -> new BadInputException(
                                "there is no cluster '" + name + "'", "the clusters are: " + names));
    }

    static <C extends Cluster> List<C> with(List<C> clusters, C cluster) {
        return Stream.concat(without(clusters, cluster.name()).stream(), Stream.of(cluster))
                .sorted(Comparator.comparing(Cluster::name))
                .toList();
    }

    /** Removes the cluster with this name, whatever its kind. */
    public static void remove(Transaction draft, String name) {
        write(draft, without(of(draft).all, name));
    }

    /** Puts each cluster in its kind's section. */
    static void write(Transaction draft, List<Cluster> clusters) {
        draft.change(ConsulSection.SECTION, saved -> new ConsulSection(ofKind(clusters, SavedConsul.class)));
        draft.change(CockroachSection.SECTION, saved -> new CockroachSection(ofKind(clusters, SavedCockroach.class)));
    }

    private static <C extends Cluster> List<C> without(List<C> clusters, String name) {
        return clusters.stream().filter(each -> !each.name().equals(name)).toList();
    }

    private static <C extends Cluster> List<C> ofKind(List<Cluster> clusters, Class<C> kind) {
        return clusters.stream().filter(kind::isInstance).map(kind::cast).toList();
    }
}
