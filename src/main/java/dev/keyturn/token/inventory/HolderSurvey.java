package dev.keyturn.token.inventory;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.catalog.QueryApi;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.kv.KvApi;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.SecretContent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One reading of the places where Keyturn looks for tokens by itself. It then answers for any token, also a deleted one, with no further call. */
public final class HolderSurvey {
    private static final long LARGEST_FILE = 1 << 20;

    private final Map<Node, Disk> disks = new LinkedHashMap<>();
    private final List<Content> contents = new ArrayList<>();
    private final List<NotChecked> unchecked = new ArrayList<>();
    private final List<Node> withoutAccess = new ArrayList<>();

    /** What one agent keeps on its machine. */
    public record Disk(AgentDataDir data, AgentDisk.Configuration configuration) {}

    /** What kind of place it is. After a leak, only the agents' own are trusted with the new secret. */
    public enum Origin {
        /** It is in an agent's slots, configuration or registrations. */
        AGENT,
        ELSEWHERE,
        /** A process has the secret in memory, and the holder is the usual command to restart it. */
        PROCESS
    }

    /** A place that has the secret. The node is null for one that is on none. */
    public record Sighting(Holder holder, @Nullable Node node, Origin origin, String evidence) {}

    /** Where one token was seen, and what each disk that was read shows of it. */
    public record Found(List<Sighting> sightings, Map<Node, TokenUses> onDisks) {
        /** Returns the places that were found and are none of these holders. */
        public Set<Holder> without(List<Holder> known) {
            return sightings.stream()
                    .filter(each -> !HolderSearch.standsFor(known, each.holder, each.node))
                    .map(Sighting::holder)
                    .collect(toSet());
        }
    }

    private record Content(Holder holder, SecretContent content, String evidence) {}

    /** Reads them all, and changes nothing. The places are files and folders on this workstation where Consul's tokens are usually kept. */
    public HolderSurvey(ConsulCluster cluster, List<Path> places) {
        readKv(cluster);
        readQueries(cluster);
        places.forEach(this::readFiles);
        readDisks(cluster);
    }

    public Map<Node, Disk> disks() {
        return disks;
    }

    /** Returns what Keyturn tried to read and could not. */
    public List<NotChecked> failures() {
        return unchecked;
    }

    /** Returns the same, and the nodes to which it has no host access. */
    public List<NotChecked> unchecked() {
        return Stream.concat(
                        unchecked.stream(),
                        withoutAccess.stream()
                                .map(node -> new NotChecked(
                                        node.name(),
                                        "no host access, so the agent slot, services and files there were not read")))
                .toList();
    }

    /** The default slots are those that the API has shown to have the token. */
    public Found find(Secret secret, List<Node> defaultSlots) {
        Map<Holder, Sighting> found = new LinkedHashMap<>();
        Consumer<Sighting> sink = each -> found.putIfAbsent(each.holder(), each);
        defaultSlots.forEach(node -> sink.accept(new Sighting(
                Holder.agent(node.name(), AgentSlot.DEFAULT),
                node,
                Origin.AGENT,
                "the agent uses it for requests that bring no token")));
        Map<Node, TokenUses> onDisks = new LinkedHashMap<>();
        if (!secret.isEmpty()) {
            contents.stream()
                    .filter(each -> each.content.holds(secret))
                    .forEach(each -> sink.accept(new Sighting(each.holder, null, Origin.ELSEWHERE, each.evidence)));
            disks.forEach((node, disk) -> {
                TokenUses holdings = TokenUses.read(disk.data, disk.configuration, secret);
                onDisks.put(node, holdings);
                sightingsOn(node, disk, holdings).forEach(sink);
            });
        }
        return new Found(List.copyOf(found.values()), onDisks);
    }

    private static List<Sighting> sightingsOn(Node node, Disk disk, TokenUses holdings) {
        String name = node.name();
        List<Sighting> found = new ArrayList<>();
        holdings.slots()
                .forEach((slot, where) -> found.add(new Sighting(
                        Holder.agent(name, slot), node, Origin.AGENT, "its " + slot.word() + " token, " + where)));
        if (!holdings.registrations().isEmpty()) {
            found.add(new Sighting(
                    Holder.services(name),
                    node,
                    Origin.AGENT,
                    "it registered " + String.join(", ", holdings.registrations())));
        }
        for (String path : holdings.files()) {
            Origin origin = disk.configuration.own().containsKey(path) ? Origin.AGENT : Origin.ELSEWHERE;
            found.add(new Sighting(
                    Holder.on(name, Holder.Kind.FILE, path), node, origin, "the file contains the secret"));
        }
        if (holdings.onCommandLine()) {
            found.add(new Sighting(
                    Holder.commandLineOf(name),
                    node,
                    Origin.AGENT,
                    "the agent was started with the secret in an argument"));
        }
        if (holdings.hasEsm()) {
            found.add(
                    new Sighting(
                            Holder.restartOfEsm(name),
                            node,
                            Origin.PROCESS,
                            "consul-esm registered with it, and reads its token only at its start. Change the command to fit the host"));
        }
        return found;
    }

    private void readDisks(ConsulCluster cluster) {
        record Reading(Node node, @Nullable Disk disk, String failure) {}
        Map<Boolean, List<Node>> byAccess =
                cluster.nodes().stream().collect(Collectors.partitioningBy(cluster.hosts()::covers));
        withoutAccess.addAll(byAccess.getOrDefault(false, List.of()));
        List<Reading> readings = FanOut.map(byAccess.getOrDefault(true, List.of()), node -> {
            try {
                AgentDisk disk = new AgentDisk(cluster, node);
                return new Reading(node, new Disk(disk.data(), disk.configuration()), "");
            } catch (KeyturnException e) {
                return new Reading(node, null, e.messageAndHint());
            }
        });
        for (Reading reading : readings) {
            String name = reading.node.name();
            Disk disk = reading.disk;
            if (disk == null) {
                unchecked.add(new NotChecked(name, reading.failure));
                continue;
            }
            disks.put(reading.node, disk);
            disk.configuration
                    .unreadable()
                    .forEach(each -> unchecked.add(
                            new NotChecked(name, "cannot read " + each.source() + ": " + each.message())));
            disk.data
                    .damaged()
                    .forEach(file -> unchecked.add(new NotChecked(name, "cannot read " + file + ": it is damaged")));
        }
    }

    private void readKv(ConsulCluster cluster) {
        List<String> datacenters = cluster.datacenters();
        for (String datacenter : datacenters) {
            try {
                KvApi.Listing listing = cluster.only(datacenter).kv().all();
                String named = datacenter.equals(datacenters.get(0)) ? "" : datacenter;
                listing.values()
                        .forEach(value -> contents.add(new Content(
                                Holder.key(named, value.key()),
                                new SecretContent(value.bytes()),
                                "the value contains the secret")));
                if (listing.partial()
                        || !cluster.lacking(List.of(Permission.read("key", ""))).isEmpty()) {
                    unchecked.add(new NotChecked("KV", "Keyturn's token may not read every key"));
                }
            } catch (KeyturnException e) {
                unchecked.add(new NotChecked("KV", e.getMessage()));
            }
        }
    }

    private void readQueries(ConsulCluster cluster) {
        try {
            for (QueryApi.Query query : cluster.catalog().queries().all()) {
                contents.add(new Content(
                        Holder.of(Holder.Kind.QUERY, List.of(), query.id()),
                        new SecretContent(query.token().utf8()),
                        "the prepared query " + (query.name().isEmpty() ? "" : "'" + query.name() + "' ")
                                + "runs with it"));
            }
        } catch (KeyturnException e) {
            unchecked.add(new NotChecked("prepared queries", e.getMessage()));
        }
    }

    private void readFiles(Path place) {
        if (!Files.exists(place)) {
            return;
        }
        try (Stream<Path> files = Files.walk(place, 1, FileVisitOption.FOLLOW_LINKS)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                if (!Files.isReadable(file)) {
                    unchecked.add(new NotChecked(file.toString(), "permission denied"));
                } else if (Files.size(file) <= LARGEST_FILE) {
                    contents.add(new Content(
                            Holder.of(Holder.Kind.FILE, List.of(), file.toString()),
                            new SecretContent(Files.readAllBytes(file)),
                            "the file contains the secret"));
                }
            }
        } catch (IOException e) {
            unchecked.add(new NotChecked(place.toString(), InputFiles.reason(e)));
        } catch (UncheckedIOException e) {
            unchecked.add(new NotChecked(place.toString(), InputFiles.reason(requireNonNull(e.getCause()))));
        }
    }
}
