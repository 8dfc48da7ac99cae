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
import dev.keyturn.token.holder.SecretStore;
import dev.keyturn.token.holder.SecretStores;
import dev.keyturn.token.inventory.OwnTokenRecords;
import dev.keyturn.token.inventory.TokenNote;
import dev.keyturn.token.inventory.TokenNotes;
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
        Map<String, TokenNote> tokens =
                preferences.get(TokenNotes.SECTION).clusters().getOrDefault(name, Map.of());
        Set<String> stores = tokens.values().stream()
                .flatMap(note -> note.holders().stream())
                .filter(holder -> holder.kind() == Holder.Kind.STORE)
                .map(holder -> holder.argument().replaceFirst("/.*", ""))
                .collect(toSet());
        Cluster cluster = ClusterDirectory.of(preferences).choose(name);
        return of(
                cluster,
                preferences.get(HostRules.SECTION).of(name),
                tokens,
                preferences.get(SecretStores.SECTION).all().stream()
                        .filter(store -> stores.contains(store.name()))
                        .toList(),
                preferences.get(OwnTokenRecords.SECTION).since(name).isPresent(),
                cluster instanceof SavedConsul saved && saved.agentToken() != null);
    }

    private static ClusterExport of(
            Cluster cluster,
            List<HostRule> hosts,
            Map<String, TokenNote> tokens,
            List<SecretStore> stores,
            boolean adopted,
            boolean shielded) {
        return cluster.match(
                consul -> new ClusterExport(consul, null, hosts, tokens, stores, adopted, shielded),
                cockroach -> new ClusterExport(null, cockroach, hosts, tokens, stores, adopted, shielded));
    }

    public Cluster cluster() {
        return consul != null ? consul : requireNonNull(cockroach);
    }

    /** Returns the warning for whoever imports it, if there is one. */
    public Optional<String> caution() {
        if (adopted) {
            return Optional.of(
                    "its tokens are the exporting Keyturn's own, and are deleted within a week; mint yours now ('keyturn cluster adopt')");
        }
        return shielded && consul != null && consul.agentToken() == null
                ? Optional.of(
                        "client agents see your management token until you give a weaker one, as your colleague did, or adopt the cluster (--agent-token-file F)")
                : Optional.empty();
    }

    /** Returns every shell command in it. */
    public List<String> commands() {
        return Stream.of(
                        cluster().commands().stream(),
                        stores.stream().flatMap(store -> store.commands().stream()),
                        hosts.stream().flatMap(rule -> Stream.ofNullable(rule.reload())),
                        tokens.values().stream()
                                .flatMap(note -> note.holders().stream())
                                .filter(holder -> holder.kind() == Holder.Kind.RUN)
                                .map(Holder::argument))
                .flatMap(each -> each)
                .distinct()
                .toList();
    }

    ClusterExport withoutCredentials() {
        return of(cluster().withoutCredentials(), hosts, tokens, stores, false, shielded);
    }

    ClusterExport named(String name) {
        return of(cluster().named(name), hosts, tokens, stores, adopted, shielded);
    }
}
