package dev.keyturn.token.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeTemplate;
import dev.keyturn.host.Host;
import dev.keyturn.host.TokenTraces;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.holder.FileHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.SecretContent;
import dev.keyturn.token.inventory.TokenUses;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the agents' disks, and searches their machines for other files and for processes. It then answers for any token. */
final class NodeSearch {
    final Map<Node, HolderSurvey.Disk> disks = new LinkedHashMap<>();
    final List<NotChecked> failures = new ArrayList<>();
    final List<Node> withoutAccess = new ArrayList<>();
    private final TokenTraces.Salt salt = TokenTraces.Salt.random();
    private final List<Machine> machines = new ArrayList<>();
    private final Set<String> usualPlaces = ConcurrentHashMap.newKeySet();

    /** These two spare the work for the many tokens that a node does not have. */
    private final Map<Node, Set<Secret>> uuidsOnDisk = new HashMap<>();

    private final Map<String, List<Machine>> machinesByHash = new HashMap<>();

    private record Outcome<T>(List<Node> nodes, @Nullable T value, String failure) {
        static <T> Outcome<T> of(List<Node> nodes, Supplier<T> work) {
            try {
                return new Outcome<>(nodes, work.get(), "");
            } catch (KeyturnException e) {
                return new Outcome<>(nodes, null, e.messageAndHint());
            }
        }
    }

    /** The files that the known holders name are searched too. */
    NodeSearch(ConsulCluster cluster, Collection<Holder> known) {
        cluster.members().stream()
                .filter(node -> node.member().left() && cluster.hosts().covers(node))
                .forEach(node -> fail(node, "it has been stopped and has left the cluster, so it was not searched"));
        Map<Boolean, List<Node>> byAccess =
                cluster.nodes().stream().collect(Collectors.partitioningBy(cluster.hosts()::covers));
        withoutAccess.addAll(byAccess.getOrDefault(false, List.of()));
        Map<Host, List<Node>> byHost = new LinkedHashMap<>();
        for (Node node : byAccess.getOrDefault(true, List.of())) {
            take(
                    Outcome.of(List.of(node), () -> cluster.hosts().open(node)),
                    host -> byHost.computeIfAbsent(host, any -> new ArrayList<>())
                            .add(node));
        }
        FanOut.map(
                        byHost.values().stream().flatMap(List::stream).toList(),
                        node -> Outcome.of(List.of(node), () -> HolderSurvey.Disk.read(cluster, node)))
                .forEach(outcome -> take(outcome, disk -> add(outcome.nodes.get(0), disk)));
        List<Holder> files = known.stream()
                .filter(holder -> holder instanceof FileHolder)
                .distinct()
                .toList();
        FanOut.map(
                        byHost.entrySet(),
                        each -> Outcome.of(
                                each.getValue(), () -> search(cluster, each.getKey(), each.getValue(), files)))
                .forEach(outcome -> take(outcome, this::add));
        noteAbsentPlaces(cluster);
    }

    /** Returns what each disk shows of the token. */
    Map<Node, TokenUses> onDisks(Secret secret) {
        Map<Node, TokenUses> uses = new LinkedHashMap<>();
        boolean uuid = SecretContent.isUuid(secret);
        disks.forEach((node, disk) -> uses.put(
                node,
                uuid && !uuidsOnDisk.getOrDefault(node, Set.of()).contains(secret)
                        ? TokenUses.NONE
                        : TokenUses.read(disk.data(), disk.configuration(), secret)));
        return uses;
    }

    /** Returns whether the path is searched on some machine even if no holder names it. */
    boolean isUsualPlace(String path) {
        return usualPlaces.stream().anyMatch(place -> (path + "/").startsWith(place + "/"));
    }

    /** Returns whether the holder is on a node of which the search could not read the machine. */
    boolean isOutOfSight(Holder holder) {
        String name = holder.nodes().isEmpty() ? "" : holder.nodes().get(0).text();
        return failures.stream().anyMatch(gap -> gap.source().equals(name))
                && machines.stream()
                        .flatMap(machine -> machine.nodes.stream())
                        .noneMatch(node -> node.name().equals(name));
    }

    /** Returns false only if no node has the secret. */
    Predicate<Secret> mayHold() {
        Set<Secret> uuids = uuidsOnDisk.values().stream().flatMap(Set::stream).collect(toSet());
        return secret -> !SecretContent.isUuid(secret)
                || uuids.contains(secret)
                || salt.hashesOf(secret).stream().anyMatch(machinesByHash::containsKey);
    }

    /** Adds the places that have the token, the agents' own first, and the processes that have it. */
    void find(Secret secret, Map<Node, TokenUses> onDisks, Consumer<Sighting> places, Consumer<Sighting> processes) {
        List<String> hashes = salt.hashesOf(secret);
        List<Machine> holding = hashes.stream()
                .flatMap(hash -> machinesByHash.getOrDefault(hash, List.of()).stream())
                .distinct()
                .toList();

        List<Sighting> others = new ArrayList<>();
        for (Machine machine : holding) {
            // A program is likeliest to talk to the agent on which it has registered.
            Node node = machine.nodes.stream()
                    .filter(each ->
                            !onDisks.getOrDefault(each, TokenUses.NONE).stored().isEmpty())
                    .findFirst()
                    .orElse(machine.nodes.get(0));
            machine.filesWith(hashes).stream()
                    .filter(file -> !isOfAnAgent(machine, file))
                    .forEach(file -> others.add(machine.sightingOf(node, file, HolderSurvey.IN_FILE)));
            List<Sighting> found = machine.processesWith(node, hashes);
            found.forEach(processes);
            found.forEach(process -> others.add(Machine.remedyFor(process)));
        }
        onDisks.forEach((node, uses) -> {
            if (!uses.equals(TokenUses.NONE)) {
                AgentSightings.of(
                                node,
                                requireNonNull(disks.get(node)),
                                uses,
                                path -> exposureOf(holding, node, hashes, path))
                        .forEach(places);
                if (uses.hasEsm()
                        && holding.stream()
                                .noneMatch(machine -> machine.nodes.contains(node)
                                        && machine.runs(KnownProgram.CONSUL_ESM, hashes))) {
                    places.accept(AgentSightings.esm(node));
                }
            }
        });
        others.forEach(places);
    }

    /** Returns the token settings on the nodes whose secret is none of these. */
    List<Sighting> stale(Set<Secret> live) {
        Set<String> liveHashes = machines.isEmpty()
                ? Set.of()
                : live.stream().map(secret -> salt.hashesOf(secret).get(0)).collect(toSet());
        List<Sighting> stale = new ArrayList<>();
        disks.forEach((node, disk) -> disk.tokens()
                .filter(secret -> !secret.isEmpty() && !live.contains(secret))
                .distinct()
                .forEach(dead -> stale.addAll(AgentSightings.of(
                        node, disk, TokenUses.read(disk.data(), disk.configuration(), dead), path -> ""))));
        for (Machine machine : machines) {
            Node node = machine.nodes.get(0);
            machine.traces.files().stream()
                    .filter(file -> !liveHashes.containsAll(file.settings()) && !isOfAnAgent(machine, file))
                    .flatMap(file -> machine.filesWith(List.copyOf(file.settings())).stream()
                            .filter(each -> each.real().equals(file.real())))
                    .forEach(file -> stale.add(machine.sightingOf(node, file, HolderSurvey.IN_SETTING)));
            List<String> dead = machine.traces.processes().stream()
                    .flatMap(process -> process.settings().stream())
                    .filter(hash -> !liveHashes.contains(hash))
                    .toList();
            machine.processesWith(node, dead).stream()
                    .filter(process -> process.origin() == Sighting.Origin.PROCESS)
                    .map(Machine::remedyFor)
                    .forEach(stale::add);
        }
        return stale;
    }

    /** Such a file is put down to its own agent, which reads it whole. */
    private boolean isOfAnAgent(Machine machine, TokenTraces.TracedFile file) {
        return machine.nodes.stream()
                .flatMap(node -> Stream.ofNullable(disks.get(node)))
                .map(disk -> disk.configuration().all())
                .anyMatch(files -> files.containsKey(file.path()) || files.containsKey(file.real()));
    }

    private static String exposureOf(List<Machine> machines, Node node, List<String> hashes, String path) {
        return machines.stream()
                .filter(machine -> machine.nodes.contains(node))
                .flatMap(machine -> machine.filesWith(hashes).stream())
                .filter(file -> file.path().equals(path))
                .map(Machine::exposureOf)
                .findFirst()
                .orElse("");
    }

    private Machine search(ConsulCluster cluster, Host host, List<Node> nodes, List<Holder> files) {
        Set<String> places = new LinkedHashSet<>();
        Map<String, Machine.NamedFile> named = new LinkedHashMap<>();
        KnownProgram.usualPlaces().forEach(place -> places.add(host.usualPlace(place)));
        for (Node node : nodes) {
            places.addAll(cluster.hosts().searchPlaces(node));
            Optional.ofNullable(disks.get(node))
                    .ifPresent(disk -> places.addAll(disk.configuration().all().keySet()));
        }
        usualPlaces.addAll(places);
        for (Node node : nodes) {
            files.stream()
                    .filter(file -> file.names(node.id())
                            && (!NodeTemplate.hasField(file.argument())
                                    || NodeTemplate.isPlain(node.member().name())))
                    .map(file -> file.at(node))
                    .forEach(file -> named.putIfAbsent(file.argument(), new Machine.NamedFile(file, node)));
        }
        files.stream()
                .filter(file -> file.nodes().isEmpty() && host.login().ssh() == null)
                .forEach(file -> named.putIfAbsent(file.argument(), new Machine.NamedFile(file, nodes.get(0))));
        places.addAll(named.keySet());
        return new Machine(cluster, nodes, host, TokenTraces.search(host, salt, places), named);
    }

    private <T> void take(Outcome<T> outcome, Consumer<T> success) {
        T value = outcome.value;
        if (value == null) {
            outcome.nodes.forEach(node -> fail(node, outcome.failure));
        } else {
            success.accept(value);
        }
    }

    private void add(Node node, HolderSurvey.Disk disk) {
        disks.put(node, disk);
        Set<Secret> uuids = disk.tokens().collect(Collectors.toCollection(HashSet::new));
        disk.configuration().all().values().forEach(file -> uuids.addAll(new SecretContent(file).uuids()));
        uuids.addAll(new SecretContent(
                        String.join(" ", disk.configuration().arguments()).getBytes(UTF_8))
                .uuids());
        uuids.addAll(disk.data().slots().values());
        uuids.add(disk.data().autoConfigToken());
        uuidsOnDisk.put(node, uuids);
        disk.configuration()
                .unreadable()
                .forEach(each -> fail(node, "cannot read " + each.source() + ": " + each.message()));
        disk.data().damaged().forEach(file -> fail(node, "cannot read " + file + ": it is damaged"));
    }

    private void add(Machine machine) {
        machines.add(machine);
        machine.hashes()
                .forEach(hash -> machinesByHash
                        .computeIfAbsent(hash, any -> new ArrayList<>())
                        .add(machine));
        machine.traces.unreadable().stream()
                .collect(Collectors.groupingBy(
                        NotChecked::message, TreeMap::new, Collectors.mapping(NotChecked::source, Collectors.toList())))
                .forEach((why, places) ->
                        fail(machine.nodes.get(0), "cannot read " + PlainText.few(places) + ": " + why));
    }

    /** A place to search may well be on some nodes only, but one that is on none is mistyped. */
    private void noteAbsentPlaces(ConsulCluster cluster) {
        Map<String, Boolean> present = new TreeMap<>();
        machines.forEach(machine -> machine.nodes.forEach(node -> cluster.hosts()
                .searchPlaces(node)
                .forEach(
                        place -> present.merge(place, !machine.traces.missing().contains(place), Boolean::logicalOr))));
        present.forEach((place, anywhere) -> {
            if (!anywhere) {
                failures.add(new NotChecked(place, "this place to search does not exist"));
            }
        });
    }

    private void fail(Node node, String why) {
        NotChecked gap = new NotChecked(node.name(), why);
        if (!failures.contains(gap)) {
            failures.add(gap);
        }
    }
}
