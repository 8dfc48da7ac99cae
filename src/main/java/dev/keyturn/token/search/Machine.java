package dev.keyturn.token.search;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.host.Host;
import dev.keyturn.host.TokenTraces;
import dev.keyturn.host.TokenTraces.TracedFile;
import dev.keyturn.host.TokenTraces.TracedProcess;
import dev.keyturn.token.holder.Holder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the search has found on one machine: files and processes, by the hashes of what they have. Several agents may run on one
 * machine. What is found there is then put down to one of them, so that nothing is written or restarted twice.
 */
final class Machine {
    /** A start and a write are known to about this many seconds. */
    private static final int CLOCK_SLACK = 2;

    final List<Node> nodes;
    final TokenTraces traces;
    private final Host host;
    private final Map<String, NamedFile> named;
    private final Map<String, List<TracedFile>> filesByHash = new HashMap<>();
    private final Map<String, List<TracedProcess>> processesByHash = new HashMap<>();
    private final Map<String, List<TracedProcess>> readersByFile = new HashMap<>();
    private final Map<String, String> costByUnit = new HashMap<>();

    /** A file of this machine as a holder names it: as one node's, or as the workstation's. */
    record NamedFile(Holder holder, Node node) {}

    /** The named files are given by path. */
    Machine(ConsulCluster cluster, List<Node> nodes, Host host, TokenTraces traces, Map<String, NamedFile> named) {
        this.nodes = nodes;
        this.host = host;
        this.traces = traces;
        this.named = named;
        Map<String, TracedFile> byReal = new LinkedHashMap<>();
        // Of a file's several paths, the one by which a holder names it counts.
        traces.files().stream()
                .sorted(Comparator.comparing(file -> !named.containsKey(file.path())))
                .forEach(file -> byReal.putIfAbsent(file.real(), file));
        byReal.values().forEach(file -> file.hashes().forEach(hash -> add(filesByHash, hash, file)));
        for (TracedProcess process : traces.processes()) {
            Stream.concat(process.arguments().stream(), process.environment().stream())
                    .distinct()
                    .forEach(hash -> add(processesByHash, hash, process));
            traces.files().stream()
                    .filter(file -> hasRead(process, file))
                    .map(TracedFile::real)
                    .distinct()
                    .forEach(real -> add(readersByFile, real, process));
        }
        traces.processes().stream()
                .filter(process -> !process.unit().isEmpty())
                .collect(Collectors.groupingBy(TracedProcess::unit))
                .forEach((unit, processes) -> costByUnit.put(unit, costOf(cluster, processes)));
    }

    Set<String> hashes() {
        return Stream.concat(filesByHash.keySet().stream(), processesByHash.keySet().stream())
                .collect(toSet());
    }

    List<TracedFile> filesWith(List<String> hashes) {
        return lookUp(filesByHash, hashes);
    }
    /** A file that no holder names is put down to the given node. */
    Sighting sightingOf(Node node, TracedFile file, String evidence) {
        NamedFile name = named.getOrDefault(
                file.path(), new NamedFile(Holder.on(node.name(), Holder.Kind.FILE, file.path()), node));
        return new Sighting(name.holder, name.node, Sighting.Origin.ELSEWHERE, evidence, "", exposureOf(file));
    }

    static String exposureOf(TracedFile file) {
        return file.readableByAll() ? "every user of that machine can read the file" : "";
    }

    /** Returns the processes that have one of the hashes, or were started with a file that has. */
    List<Sighting> processesWith(Node node, List<String> hashes) {
        Map<TracedProcess, Sighting> found = new LinkedHashMap<>();
        for (TracedProcess process : lookUp(processesByHash, hashes)) {
            boolean visible = !Collections.disjoint(process.arguments(), hashes);
            found.put(
                    process,
                    sighting(
                            node,
                            process,
                            Sighting.Origin.PROCESS,
                            "has the token in its " + (visible ? "arguments" : "environment"),
                            visible));
        }
        for (TracedFile file : filesWith(hashes)) {
            readersByFile
                    .getOrDefault(file.real(), List.of())
                    .forEach(process -> found.putIfAbsent(
                            process,
                            sighting(
                                    node,
                                    process,
                                    Sighting.Origin.READER,
                                    "was started with " + file.path()
                                            + (file.changed() - CLOCK_SLACK > process.started()
                                                    ? ", which has been written since, so it may have an earlier secret"
                                                    : ""),
                                    false)));
        }
        return List.copyOf(found.values());
    }

    /** Returns whether a service of that program has one of the hashes, or was started with a file that has. */
    boolean runs(KnownProgram program, List<String> hashes) {
        return Stream.concat(
                        lookUp(processesByHash, hashes).stream(),
                        lookUp(
                                readersByFile,
                                filesWith(hashes).stream().map(TracedFile::real).toList())
                                .stream())
                .anyMatch(process ->
                        !process.unit().isEmpty() && KnownProgram.of(process).equals(Optional.of(program)));
    }

    /** Returns what serves a process that {@link #processesWith} has found: the restart of its unit or, where it has none, nothing but itself. */
    static Sighting remedyFor(Sighting seen) {
        Node node = requireNonNull(seen.node());
        String unit = requireNonNull(seen.process()).unit();
        return unit.isEmpty()
                ? seen
                : new Sighting(
                        Holder.restart(node.name(), unit),
                        node,
                        seen.origin(),
                        seen.evidence(),
                        seen.cost(),
                        "",
                        seen.process());
    }

    private Sighting sighting(Node node, TracedProcess process, Sighting.Origin origin, String how, boolean visible) {
        String unit = process.unit();
        return new Sighting(
                Holder.on(node.name(), Holder.Kind.PROCESS, process.pid()),
                node,
                origin,
                process.program() + " on " + node.name() + " (process " + process.pid()
                        + (unit.isEmpty() ? "" : ", unit " + unit) + ") " + how,
                costByUnit.getOrDefault(unit, "It belongs to no systemd service, so Keyturn cannot restart it"),
                visible ? "every user of that machine can see the arguments" : "",
                process);
    }

    /** A service of a known program reads its usual places without being told to. */
    private boolean hasRead(TracedProcess process, TracedFile file) {
        return process.files().contains(file.path())
                || (!process.unit().isEmpty()
                        && KnownProgram.of(process).stream()
                                .flatMap(KnownProgram::places)
                                .anyMatch(place -> (file.path() + "/").startsWith(host.usualPlace(place) + "/")));
    }

    /** The dearest of a unit's programs decides. */
    private String costOf(ConsulCluster cluster, List<TracedProcess> processes) {
        List<KnownProgram> known = processes.stream()
                .flatMap(process -> KnownProgram.of(process).stream())
                .distinct()
                .sorted()
                .toList();
        return known.isEmpty()
                ? KnownProgram.UNKNOWN_COST
                : known.get(0)
                        .cost(
                                processes.size() == 1 && !runsCommands(processes.get(0)),
                                () -> hasPeer(cluster, known.get(0)));
    }

    private boolean runsCommands(TracedProcess process) {
        return process.hasCommands()
                || traces.files().stream().anyMatch(file -> file.hasCommands() && hasRead(process, file));
    }

    private boolean hasPeer(ConsulCluster cluster, KnownProgram program) {
        Node node = nodes.get(0);
        Set<String> passing = cluster.only(node.id().datacenter()).catalog().nodesPassing(program.word());
        return passing.stream()
                .anyMatch(other -> nodes.stream().noneMatch(own -> own.name().equals(other)));
    }

    private static <T> void add(Map<String, List<T>> index, String key, T value) {
        index.computeIfAbsent(key, any -> new ArrayList<>()).add(value);
    }

    private static <T> List<T> lookUp(Map<String, List<T>> index, List<String> keys) {
        return keys.stream()
                .flatMap(key -> index.getOrDefault(key, List.of()).stream())
                .distinct()
                .toList();
    }
}
