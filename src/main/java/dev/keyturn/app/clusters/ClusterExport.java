package dev.keyturn.app.clusters;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.route.HostRules;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.store.Section;
import dev.keyturn.store.Sections;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.inventory.OwnTokenRecords;
import dev.keyturn.token.inventory.TokenNote;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.stores.SecretStore;
import dev.keyturn.token.stores.SecretStores;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds all that a colleague needs of one cluster. Exactly one of the two kinds is set, unless the export is empty.
 *
 * @param adopted its tokens are those that the exporting Keyturn minted for itself
 * @param shielded client agents were shown a weaker token there
 */
public record ClusterExport(
        @Nullable SavedConsul consul,
        @Nullable SavedCockroach cockroach,
        List<HostRule> hosts,
        Map<String, TokenNote> tokens,
        List<SecretStore> stores,
        boolean adopted,
        boolean shielded) {
    static final Section<ClusterExport> SECTION = new Section<>(
            "cluster-export",
            ClusterExport.class,
            new ClusterExport(null, null, List.of(), Map.of(), List.of(), false, false));

    static ClusterExport of(Sections preferences, String name) {
        Map<String, TokenNote> tokens = TokenNotes.read(preferences).clusters().getOrDefault(name, Map.of());
        Set<String> stores = argumentsOf(Holder.Kind.STORE, tokens)
                .map(argument -> argument.replaceFirst("/.*", ""))
                .collect(toSet());
        Cluster cluster = ClusterDirectory.of(preferences).choose(name);
        List<HostRule> hosts = preferences.get(HostRules.SECTION).of(name);
        List<SecretStore> used = preferences.get(SecretStores.SECTION).all().stream()
                .filter(store -> stores.contains(store.name()))
                .toList();
        boolean adopted = preferences.get(OwnTokenRecords.SECTION).since(name).isPresent();
        boolean shielded = cluster instanceof SavedConsul saved && saved.agentToken() != null;
        return new ClusterExport(null, null, hosts, tokens, used, adopted, shielded).with(cluster, adopted);
    }

    private static Stream<String> argumentsOf(Holder.Kind kind, Map<String, TokenNote> tokens) {
        return tokens.values().stream()
                .flatMap(note -> note.holders().stream())
                .filter(holder -> holder.kind() == kind)
                .map(Holder::argument);
    }

    private ClusterExport with(Cluster cluster, boolean ownTokens) {
        return cluster.match(
                saved -> new ClusterExport(saved, null, hosts, tokens, stores, ownTokens, shielded),
                saved -> new ClusterExport(null, saved, hosts, tokens, stores, ownTokens, shielded));
    }

    public Cluster cluster() {
        return consul != null ? consul : requireNonNull(cockroach);
    }

    /** Returns the warning for whoever imports it, if there is one. */
    public Optional<String> caution() {
        if (adopted) {
            return Optional.of(
                    "its tokens are the exporting Keyturn's own, and are deleted within a week; create yours now ('keyturn cluster adopt')");
        }
        return shielded && consul != null && consul.agentToken() == null
                ? Optional.of(
                        "client agents see your management token until you give a weaker one, as your colleague did, or adopt the cluster (--agent-token-file F)")
                : Optional.empty();
    }

    /** Returns every shell command in it. */
    public List<String> commands() {
        Set<String> commands = new LinkedHashSet<>(cluster().commands());
        stores.forEach(store -> commands.addAll(store.commands()));
        hosts.stream().flatMap(rule -> Stream.ofNullable(rule.reload())).forEach(commands::add);
        argumentsOf(Holder.Kind.RUN, tokens).forEach(commands::add);
        argumentsOf(Holder.Kind.RESTART, tokens).map(RestartHolder::command).forEach(commands::add);
        return List.copyOf(commands);
    }

    ClusterExport withoutCredentials() {
        return with(cluster().withoutCredentials(), false);
    }

    ClusterExport named(String name) {
        return with(cluster().named(name), adopted);
    }
}
