package dev.keyturn.token.search;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.FileHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenUses;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One reading of the places where Keyturn looks for tokens by itself. It then answers for any token, also a deleted one, with no further call. */
public final class HolderSurvey {
    static final String IN_FILE = "the file contains the secret";
    static final String IN_SETTING = "it has a setting for Consul's token";

    private final ContentSearch contents;
    private final NodeSearch nodes;
    private final Map<String, List<Sighting>> lastSeen = new HashMap<>();
    private final List<Path> workstationPlaces;

    /** What one agent keeps on its machine. */
    public record Disk(AgentDataDir data, AgentDisk.Configuration configuration) {
        static Disk read(ConsulCluster cluster, Node node) {
            AgentDisk disk = new AgentDisk(cluster, node);
            return new Disk(disk.data(), disk.configuration());
        }

        /** Returns the tokens that the agent uses. Some are empty. */
        Stream<Secret> tokens() {
            return Stream.of(
                            Stream.of(AgentSlot.values())
                                    .filter(slot -> slot != AgentSlot.AGENT_RECOVERY)
                                    .map(slot -> TokenUses.inSlot(data, configuration, slot)),
                            data.definitions().stream().map(StoredRegistration::token),
                            configuration.own().values().stream()
                                    .flatMap(file -> file.registrations().stream())
                                    .map(AgentConfig.Configured::token))
                    .flatMap(tokens -> tokens);
        }
    }

    /** Reads them all, and changes nothing. */
    HolderSurvey(SearchContext context, List<Holder> known, boolean withStores) {
        workstationPlaces = context.usualPlaces();
        contents = new ContentSearch(context);
        if (withStores) {
            contents.readStores(context, known);
        }
        nodes = new NodeSearch(context.cluster(), known);
        context.preferences().read(TokenMaps.FILE).of(context.cluster().name()).stream()
                .flatMap(map -> map.entries().stream())
                .filter(entry -> entry.basis() == HolderSearch.Basis.FOUND
                        && (entry.holder().isContent() || entry.holder() instanceof AgentHolder)
                        && nodes.isOutOfSight(entry.holder()))
                .forEach(entry -> lastSeen.computeIfAbsent(entry.accessor(), any -> new ArrayList<>())
                        .add(new Sighting(
                                entry.holder(),
                                null,
                                Sighting.Origin.ELSEWHERE,
                                "it had the secret when its node was last searched",
                                "That node cannot be searched now",
                                entry.exposure())));
    }

    public Map<Node, Disk> disks() {
        return nodes.disks;
    }

    public List<Node> withoutAccess() {
        return nodes.withoutAccess;
    }

    /** Returns what Keyturn tried to read and could not. */
    public List<NotChecked> failures() {
        return Stream.concat(contents.failures.stream(), nodes.failures.stream())
                .toList();
    }

    /** Returns the same, the stores that cannot be listed, and the nodes to which it has no host access. */
    public List<NotChecked> unchecked() {
        return Stream.of(
                        failures().stream(),
                        contents.unlisted.stream(),
                        nodes.withoutAccess.stream()
                                .map(
                                        node -> new NotChecked(
                                                node.name(),
                                                "no host access, so the agent slot, services, files and processes there were not read")))
                .flatMap(gaps -> gaps)
                .toList();
    }

    /** Adds the places that the map has for that token on nodes which cannot be searched now. Those are not served unasked. */
    public Sightings find(String accessor, Secret secret, List<Node> defaultSlots) {
        Sightings now = find(secret, defaultSlots);
        return new Sightings(
                Stream.concat(now.sightings().stream(), lastSeen.getOrDefault(accessor, List.of()).stream())
                        .toList(),
                now.processes(),
                now.onDisks());
    }

    boolean wasSeen(String accessor) {
        return lastSeen.containsKey(accessor);
    }

    /** The default slots are those that the API has shown to have the token. */
    public Sightings find(Secret secret, List<Node> defaultSlots) {
        Map<Holder, Sighting> found = new LinkedHashMap<>();
        // A unit's processes come in no order, and one that is seen to have the secret says more than one that has read
        // a file.
        Consumer<Sighting> sink = each -> found.merge(
                each.holder(),
                each,
                (first, later) -> first.origin() == Sighting.Origin.READER && later.origin() == Sighting.Origin.PROCESS
                        ? later
                        : first);
        defaultSlots.forEach(node -> sink.accept(AgentSightings.defaultSlot(node)));
        List<Sighting> processes = new ArrayList<>();
        Map<Node, TokenUses> onDisks = secret.isEmpty() ? Map.of() : nodes.onDisks(secret);
        if (!secret.isEmpty()) {
            contents.find(secret).forEach(sink);
            nodes.find(secret, onDisks, sink, processes::add);
        }
        return new Sightings(List.copyOf(found.values()), processes, onDisks);
    }

    /** Returns whether it is a file that is searched only because a holder names it. */
    public boolean needsNaming(Holder holder) {
        return holder instanceof FileHolder
                && !nodes.isUsualPlace(holder.argument())
                && workstationPlaces.stream()
                        .noneMatch(place -> holder.argument().startsWith(place.toString()));
    }

    /** Returns a quick test that is false only for a secret which {@link #find} would find nowhere. */
    Predicate<Secret> mayHold() {
        return nodes.mayHold().or(contents::mayHold);
    }

    /** Returns the token settings whose secret is none of these. */
    List<Sighting> stale(Set<Secret> live) {
        return Stream.concat(contents.stale(live).stream(), nodes.stale(live).stream())
                .toList();
    }
}
