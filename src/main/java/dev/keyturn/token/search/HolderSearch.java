package dev.keyturn.token.search;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Worded;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks for a token's holders. Consul records none, so what was not seen on a disk or in a value is marked as a hint. */
public final class HolderSearch {

    private final ConsulCluster cluster;
    private final ListedToken listed;
    private final Secret secret;
    private final Map<Holder, Suggestion> found = new LinkedHashMap<>();
    private final List<NotChecked> unchecked = new ArrayList<>();

    /** How sure a suggestion is. */
    public enum Basis implements Worded {
        REMEMBERED,
        /** The secret was seen there just now. */
        FOUND,
        /** The token's grants would suit it. */
        POSSIBLE,
        /** It restarts a process that has the secret. */
        PROPOSED;

        static Basis of(Sighting sighting) {
            return sighting.needsRestart() && !(sighting.holder() instanceof ProcessHolder) ? PROPOSED : FOUND;
        }
    }

    /**
     * A holder, and why it is suggested.
     *
     * @param byDefault a rotation that names no holder serves it. A guess never is, since it could overwrite a token that cannot be read back, and neither is a restart that may cost something
     */
    public record Suggestion(Holder holder, Basis basis, String evidence, boolean byDefault) {}

    /** What was found, and where Keyturn could not look. */
    public record Result(List<Suggestion> suggestions, List<NotChecked> unchecked) {}

    private HolderSearch(ConsulCluster cluster, ListedToken listed, Secret secret) {
        this.cluster = cluster;
        this.listed = listed;
        this.secret = secret;
    }

    /** Searches, and changes nothing on the cluster. */
    public static Result run(SearchContext whole, ListedToken listed) {
        ConsulCluster cluster = listed.scope(whole.cluster());
        Secret secret = cluster.acl()
                .token(listed.accessor())
                .map(TokenWithSecret::secret)
                .orElse(Secret.of(""));
        HolderSearch search = new HolderSearch(cluster, listed, secret);
        listed.note()
                .holders()
                .forEach(holder ->
                        search.add(new Suggestion(holder, Basis.REMEMBERED, "remembered for this token", true), null));
        if (listed.is(TokenMark.OWN)) {
            search.add(
                    new Suggestion(Holder.KEYTURN, Basis.FOUND, "Keyturn signs in to this cluster with it", true),
                    null);
        }
        if (!listed.is(TokenMark.ANONYMOUS)) {
            search.everywhere(whole.within(cluster));
        }
        return new Result(List.copyOf(search.found.values()), List.copyOf(search.unchecked));
    }

    /** Returns the holders that a rotation serves where none is named: the remembered ones, and each that was found, is not among those and is harmless to serve. */
    public static List<Holder> byDefault(List<Holder> remembered, List<Sighting> sightings) {
        return Stream.concat(
                        remembered.stream(),
                        sightings.stream()
                                .filter(each -> each.isServedByDefault() && !each.isAmong(remembered))
                                .map(Sighting::holder))
                .distinct()
                .toList();
    }

    /** Returns whether one of the known holders includes the other. Any command on its node stands for a restart. */
    public static boolean standsFor(List<Holder> known, Holder other, @Nullable Node node) {
        return known.stream()
                .anyMatch(each -> each.covers(other, node)
                        || (node != null
                                && (other instanceof RestartHolder || other instanceof ProcessHolder)
                                && each instanceof CommandHolder
                                && each.names(node.id())));
    }

    private void everywhere(SearchContext context) {
        unchecked.addAll(cluster.silentDatacenters());
        unchecked.addAll(cluster.blindSpots().all("the tokens that its proxies have cannot be read"));
        DefaultSlots slots = DefaultSlots.read(cluster, false);
        unchecked.addAll(slots.unchecked());
        HolderSurvey survey = context.survey(List.of());
        Sightings seen = survey.find(listed.accessor(), secret, slots.having(listed.accessor()));
        seen.reported()
                .forEach(each -> add(
                        new Suggestion(
                                each.holder(),
                                Basis.of(each),
                                each.words(),
                                each.isServedByDefault() && !(each.holder() instanceof ProcessHolder)),
                        each.node()));
        if (secret.isEmpty()) {
            unchecked.add(new NotChecked("KV, files and grants", "Keyturn's token may not read this token's secret"));
            return;
        }
        unchecked.addAll(survey.unchecked());
        TokenMaps.refresh(context, Map.of(listed.accessor(), seen), survey);
        // A management token would suit every node and service, which says nothing.
        if (!listed.is(TokenMark.MANAGEMENT)) {
            new GrantGuesses(cluster, secret, this::add, unchecked)
                    .run(cluster.nodes(), seen.onDisks().keySet());
        }
    }

    private void add(Suggestion suggestion, @Nullable Node node) {
        if (node == null || !standsFor(listed.note().holders(), suggestion.holder(), node)) {
            found.putIfAbsent(suggestion.holder(), suggestion);
        }
    }
}
