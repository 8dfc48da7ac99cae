package dev.keyturn.token.trial;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.ghost.SyncMarkers;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.journal.RotationEdit;
import dev.keyturn.token.journal.RotationRun;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Follows the agents' full syncs by markers in the catalog. An erased node marker shows that a sync has run. A marker
 * that outlasts it on a service or check shows a token that does not work, even where the status never changes.
 */
final class SyncWatch {
    /** A registration whose marker its agent cannot erase. */
    record Stuck(Node node, Registration registration) {
        String words() {
            return registration.words() + " on " + node.name();
        }
    }

    private final RotationRun run;
    private final LogWatch logs;
    private final List<Node> nodes;
    private final Map<Node, List<Registration>> candidates;
    private final Set<String> unsynced = new TreeSet<>();
    /** These are the nodes that have synced and still have markers, with how long they may take over those. */
    private final Map<Node, Deadline> finishing = new LinkedHashMap<>();

    SyncWatch(RotationRun run, LogWatch logs, List<Node> nodes, Map<Node, List<Registration>> candidates) {
        this.run = run;
        this.logs = logs;
        this.nodes = nodes;
        this.candidates = candidates;
    }

    /** Journals where markers may be. */
    void announce(RotationEdit edit) {
        nodes.forEach(node -> edit.markers.add(node.name()));
        candidates.keySet().forEach(node -> edit.probed.add(node.name()));
    }

    /** Places the markers. The token must be gone by now, or it would erase them. Nodes last, so that their syncs come after every marker. */
    void mark(Cancellation stop) {
        FanOut.forEach(
                candidates.entrySet(),
                each -> probes(each.getKey())
                        .place(
                                each.getValue(),
                                logs.agent(each.getKey().name()).map(Agent::api).orElse(null),
                                stop));
        stop.check();
        awaitAnotherSync();
    }

    void awaitAnotherSync() {
        finishing.clear();
        logs.syncedInVain().clear();
        FanOut.forEach(
                nodes, node -> run.cluster().edits().mark(node.name(), run.now().markerKey()));
        nodes.forEach(node -> unsynced.add(node.name()));
    }

    /** Looks at the catalog, and returns what has been found stuck since the last look. */
    List<Stuck> look() {
        Set<String> marked = unsynced.isEmpty()
                ? Set.of()
                : run.cluster().catalog().nodesMarked(run.now().markerKey());
        for (Node node : nodes) {
            boolean synced =
                    !marked.contains(node.name()) || logs.syncedInVain().contains(node.name());
            if (synced && unsynced.remove(node.name()) && candidates.containsKey(node)) {
                // An agent writes its node first, and its services and checks after.
                finishing.put(node, run.deadline(run.pace().proof()));
            }
        }
        List<Stuck> stuck = new ArrayList<>();
        for (Node node : List.copyOf(finishing.keySet())) {
            List<Registration> remaining = probes(node).remaining();
            boolean refused = remaining.stream().allMatch(each -> logs.hasBlocked(node.name(), each.parts()));
            if (refused || requireNonNull(finishing.get(node)).hasPassed()) {
                finishing.remove(node);
                remaining.forEach(each -> stuck.add(new Stuck(node, each)));
            }
        }
        return stuck;
    }

    /** Returns the nodes of which a whole sync has not been seen yet. */
    Set<String> open() {
        return Stream.concat(unsynced.stream(), finishing.keySet().stream().map(Node::name))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    boolean follows(Node node) {
        return nodes.contains(node);
    }

    int watched() {
        return nodes.size();
    }

    /** Returns those of the suspects whose markers are gone. */
    List<Stuck> erased(List<Stuck> suspects) {
        Map<Node, Set<String>> marked = new HashMap<>();
        return suspects.stream()
                .filter(each -> !marked.computeIfAbsent(
                                each.node,
                                node -> probes(node).remaining().stream()
                                        .map(Registration::id)
                                        .collect(toSet()))
                        .contains(each.registration.id()))
                .toList();
    }

    private SyncMarkers probes(Node node) {
        return new SyncMarkers(run.cluster(), node.name(), run.now().markerKey());
    }
}
