package dev.keyturn.tokens;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.Node;
import dev.keyturn.consul.AgentSlot;
import dev.keyturn.consul.KvApi;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.net.FanOut;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks for a token's holders. Consul records none, so what was not seen on a disk or in a value is marked as a hint. */
public final class HolderSearch {
    private static final long LARGEST_FILE = 1 << 20;

    private final ConsulCluster cluster;
    private final ListedToken listed;
    private final Secret secret;
    private final Map<Holder, Suggestion> found = new LinkedHashMap<>();
    private final List<Unchecked> unchecked = new ArrayList<>();

    /** How sure a suggestion is. */
    public enum Basis {
        REMEMBERED,
        /** The secret was seen there just now. */
        FOUND,
        /** The token's grants would suit it. */
        POSSIBLE,
        /** A command that is needed, but which Keyturn can only guess at. */
        PROPOSED
    }

    /** A holder, and why it is suggested. */
    public record Suggestion(Holder holder, Basis basis, String evidence) {}

    /** What was found, and where Keyturn could not look. */
    public record Result(List<Suggestion> suggestions, List<Unchecked> unchecked) {}

    private HolderSearch(ConsulCluster cluster, ListedToken listed, Secret secret) {
        this.cluster = cluster;
        this.listed = listed;
        this.secret = secret;
    }

    /** Read only. The places are files and folders on this workstation where Consul's tokens are usually kept. */
    public static Result run(ConsulCluster whole, ListedToken listed, List<Path> places) {
        ConsulCluster cluster = listed.scope(whole);
        Secret secret =
                cluster.acl().token(listed.accessor()).map(WholeToken::secret).orElse(Secret.of(""));
        HolderSearch search = new HolderSearch(cluster, listed, secret);
        listed.note().holders().forEach(holder -> search.add(holder, Basis.REMEMBERED, "remembered for this token"));
        if (listed.is(Mark.OWN)) {
            search.add(Holder.KEYTURN, Basis.FOUND, "Keyturn signs in to this cluster with it");
        }
        if (!listed.is(Mark.ANONYMOUS)) {
            List<Node> nodes = cluster.nodes();
            search.unchecked.addAll(cluster.silentDatacenters());
            search.unchecked.addAll(cluster.blindSpots().all("the tokens that its proxies have cannot be read"));
            search.inDefaultSlots(nodes);
            if (secret.isEmpty()) {
                search.unchecked.add(
                        new Unchecked("KV, files and grants", "Keyturn's token may not read this token's secret"));
            } else {
                search.inKv(cluster, "");
                cluster.datacenters().stream()
                        .skip(1)
                        .forEach(datacenter -> search.inKv(cluster.only(datacenter), datacenter));
                places.forEach(search::inFiles);
                new NodeSearch(cluster, secret, search::addOnNode, search.unchecked)
                        .run(nodes, !listed.is(Mark.MANAGEMENT));
            }
        }
        return new Result(List.copyOf(search.found.values()), List.copyOf(search.unchecked));
    }

    private void inDefaultSlots(List<Node> nodes) {
        record Answer(Node node, boolean holds, @Nullable String failure) {}
        if (nodes.isEmpty()) {
            unchecked.add(new Unchecked("agents", "Keyturn's token may not read any node"));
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
                unchecked.add(new Unchecked(answer.node.name(), answer.failure));
            } else if (answer.holds) {
                addOnNode(
                        answer.node,
                        Holder.agent(answer.node.name(), AgentSlot.DEFAULT),
                        Basis.FOUND,
                        "the agent uses it for requests that bring no token");
            }
        }
    }

    private void inKv(ConsulCluster view, String datacenter) {
        try {
            KvApi.Listing listing = view.kv().all();
            listing.values().stream()
                    .filter(value -> new SecretContent(value.bytes()).holds(secret))
                    .forEach(value ->
                            add(Holder.key(datacenter, value.key()), Basis.FOUND, "the value contains the secret"));
            if (listing.partial()
                    || !cluster.lacking(List.of(Permission.read("key", ""))).isEmpty()) {
                unchecked.add(new Unchecked("KV", "Keyturn's token may not read every key"));
            }
        } catch (KeyturnException e) {
            unchecked.add(new Unchecked("KV", e.getMessage()));
        }
    }

    private void inFiles(Path place) {
        if (!Files.exists(place)) {
            return;
        }
        try (Stream<Path> files = Files.walk(place, 1, FileVisitOption.FOLLOW_LINKS)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                if (!Files.isReadable(file)) {
                    unchecked.add(new Unchecked(file.toString(), "permission denied"));
                } else if (Files.size(file) <= LARGEST_FILE
                        && new SecretContent(Files.readAllBytes(file)).holds(secret)) {
                    add(
                            Holder.of(Holder.Kind.FILE, List.of(), file.toString()),
                            Basis.FOUND,
                            "the file contains the secret");
                }
            }
        } catch (IOException e) {
            unchecked.add(new Unchecked(place.toString(), InputFiles.reason(e)));
        } catch (UncheckedIOException e) {
            unchecked.add(new Unchecked(place.toString(), InputFiles.reason(requireNonNull(e.getCause()))));
        }
    }

    /** A remembered holder that includes it stands for it, as any remembered command there does for a proposed one. */
    private void addOnNode(Node node, Holder holder, Basis basis, String evidence) {
        if (listed.note().holders().stream()
                .noneMatch(known -> known.includes(holder, node)
                        || (basis == Basis.PROPOSED && known.kind() == holder.kind() && known.names(node.id())))) {
            add(holder, basis, evidence);
        }
    }

    private void add(Holder holder, Basis basis, String evidence) {
        found.putIfAbsent(holder, new Suggestion(holder, basis, evidence));
    }
}
