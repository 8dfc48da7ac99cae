package dev.keyturn.token.inventory;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.holder.Holder;
import java.nio.file.Path;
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
    public enum Basis {
        REMEMBERED,
        /** The secret was seen there just now. */
        FOUND,
        /** The token's grants would suit it. */
        POSSIBLE,
        /** A command is needed, but Keyturn can only guess at it. */
        PROPOSED
    }

    /**
     * A holder, and why it is suggested.
     *
     * @param byDefault a rotation that names no holder serves it. A guess never is: it could overwrite a token that cannot be read back
     */
    public record Suggestion(Holder holder, Basis basis, String evidence, boolean byDefault) {}

    /** What was found, and where Keyturn could not look. */
    public record Result(List<Suggestion> suggestions, List<NotChecked> unchecked) {}

    private HolderSearch(ConsulCluster cluster, ListedToken listed, Secret secret) {
        this.cluster = cluster;
        this.listed = listed;
        this.secret = secret;
    }

    /** Searches, and changes nothing. The places are files and folders on this workstation where Consul's tokens are usually kept. */
    public static Result run(ConsulCluster whole, ListedToken listed, List<Path> places) {
        ConsulCluster cluster = listed.scope(whole);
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
            search.everywhere(places);
        }
        return new Result(List.copyOf(search.found.values()), List.copyOf(search.unchecked));
    }

    /** Returns the holders that a rotation serves where none is named: the remembered ones, and each that was found and is not among those. */
    public static List<Holder> byDefault(List<Holder> remembered, List<HolderSurvey.Sighting> sightings) {
        return Stream.concat(
                        remembered.stream(),
                        sightings.stream()
                                .filter(each -> !standsFor(remembered, each.holder(), each.node()))
                                .map(HolderSurvey.Sighting::holder))
                .distinct()
                .toList();
    }

    /** Returns whether one of the known holders includes the other. Any command on its node stands for a restart that Keyturn proposes. */
    public static boolean standsFor(List<Holder> known, Holder other, @Nullable Node node) {
        return known.stream()
                .anyMatch(each -> each.covers(other, node)
                        || (node != null
                                && other instanceof CommandHolder
                                && each instanceof CommandHolder
                                && each.names(node.id())));
    }

    private void everywhere(List<Path> places) {
        List<Node> nodes = cluster.nodes();
        unchecked.addAll(cluster.silentDatacenters());
        unchecked.addAll(cluster.blindSpots().all("the tokens that its proxies have cannot be read"));
        List<Node> defaultSlots = inDefaultSlots(nodes);
        HolderSurvey survey = new HolderSurvey(cluster, places);
        HolderSurvey.Found seen = survey.find(secret, defaultSlots);
        for (HolderSurvey.Sighting each : seen.sightings()) {
            Basis basis = each.origin() == HolderSurvey.Origin.PROCESS ? Basis.PROPOSED : Basis.FOUND;
            add(new Suggestion(each.holder(), basis, each.evidence(), true), each.node());
        }
        if (secret.isEmpty()) {
            unchecked.add(new NotChecked("KV, files and grants", "Keyturn's token may not read this token's secret"));
            return;
        }
        unchecked.addAll(survey.unchecked());
        // A management token would suit every node and service, which says nothing.
        if (!listed.is(TokenMark.MANAGEMENT)) {
            new GrantGuesses(cluster, secret, this::add, unchecked)
                    .run(nodes, seen.onDisks().keySet());
        }
    }

    private List<Node> inDefaultSlots(List<Node> nodes) {
        record Answer(Node node, boolean holds, @Nullable String failure) {}
        if (nodes.isEmpty()) {
            unchecked.add(new NotChecked("agents", "Keyturn's token may not read any node"));
        }
        List<Answer> answers = FanOut.map(nodes, node -> {
            try {
                return new Answer(
                        node,
                        cluster.agent(node)
                                .api()
                                .defaultToken()
                                .filter(token -> token.accessor().equals(listed.accessor()))
                                .isPresent(),
                        null);
            } catch (KeyturnException e) {
                return new Answer(node, false, e.getMessage());
            }
        });
        for (Answer answer : answers) {
            if (answer.failure != null) {
                unchecked.add(new NotChecked(answer.node.name(), answer.failure));
            }
        }
        return answers.stream().filter(Answer::holds).map(Answer::node).toList();
    }

    private void add(Suggestion suggestion, @Nullable Node node) {
        if (node == null || !standsFor(listed.note().holders(), suggestion.holder(), node)) {
            found.putIfAbsent(suggestion.holder(), suggestion);
        }
    }
}
