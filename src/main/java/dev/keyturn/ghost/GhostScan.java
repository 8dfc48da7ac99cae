package dev.keyturn.ghost;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Ticker;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.net.FanOut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Compares every agent with the catalog. It changes nothing. */
public final class GhostScan {
    public static final Duration SETTLE = Duration.ofMinutes(2);

    private static final int LOOKS = 24;
    private static final int EXTRA_FIRST_LOOKS = 3;
    private static final Duration FIRST_GAP = Duration.ofMillis(1300);
    private static final Duration SHORTEST_GAP = Duration.ofMillis(100);
    private static final Duration LONGEST_GAP = Duration.ofSeconds(5);

    /** Tells how many differences are being watched, and for how much longer. */
    public record Progress(int differences, Duration remaining) {}

    private GhostScan() {}

    /**
     * Ends early once no difference is left.
     *
     * @param unloaded by node, the tokens that its configuration has been given in place of revoked ones, and that its agent has not loaded
     */
    public static GhostReport run(
            ConsulCluster cluster,
            Duration settle,
            Map<String, List<Secret>> unloaded,
            Ticker ticker,
            Consumer<Progress> progress,
            Cancellation cancellation) {
        List<NotChecked> unchecked = new ArrayList<>();
        // Without these rights Consul gives empty lists, which would look like a clean cluster.
        cluster.lacking(List.of(Permission.read("node", ""), Permission.read("service", "")))
                .forEach(right -> unchecked.add(new NotChecked(
                        "catalog", "seen only in part: Keyturn's token lacks " + right + " for all names")));
        unchecked.addAll(cluster.silentDatacenters());
        unchecked.addAll(cluster.blindSpots().all("its services cannot be compared with the catalog"));

        List<Node> members = cluster.nodes();
        // Each datacenter has local tokens of its own.
        Map<String, DeadTokens> tokens = new HashMap<>();
        List<NodeScan> scans = new ArrayList<>();
        for (Node node : members) {
            ConsulCluster view = cluster.only(node.id().datacenter());
            scans.add(new NodeScan(
                    view, node, tokens.computeIfAbsent(node.id().datacenter(), any -> new DeadTokens(view))));
        }
        if (scans.isEmpty()) {
            unchecked.add(new NotChecked("agents", "Keyturn's token may not read any node"));
        }
        EsmScan esm = new EsmScan(cluster, unchecked);
        FanOut.forEach(scans, scan -> {
            cancellation.check();
            scan.begin();
        });
        // A frozen check that flaps may have agreed at the first look.
        for (int look = 0; look < EXTRA_FIRST_LOOKS && !settle.isZero(); look++) {
            ticker.pause(Durations.shorter(settle.dividedBy(10), FIRST_GAP), cancellation);
            FanOut.forEach(scans, scan -> scan.look(true));
        }
        esm.begin();

        Duration gap = Durations.longer(SHORTEST_GAP, Durations.shorter(settle.dividedBy(LOOKS), LONGEST_GAP));
        for (Deadline end = ticker.deadline(settle); !end.hasPassed(); ) {
            int open =
                    esm.suspects() + scans.stream().mapToInt(NodeScan::suspects).sum();
            if (open == 0) {
                break;
            }
            progress.accept(new Progress(
                    open, Duration.ofSeconds(end.remaining().plusMillis(999).toSeconds())));
            ticker.pause(Durations.shorter(gap, end.remaining()), cancellation);
            FanOut.forEach(scans.stream().filter(scan -> scan.suspects() > 0).toList(), scan -> scan.look(false));
            esm.lookAgain();
        }

        List<List<Ghost>> found = FanOut.map(scans, scan -> {
            cancellation.check();
            return scan.conclude(settle, unloaded);
        });
        List<Ghost> ghosts = Stream.concat(found.stream().flatMap(List::stream), esm.conclude().stream())
                .map(esm::withWork)
                .toList();
        List<Finding> aside = Stream.concat(
                        FanOut.flatMap(scans, NodeScan::aside).stream(), quarantinedWithoutAgent(cluster, members))
                .filter(each -> ghosts.stream()
                        .noneMatch(ghost -> ghost.node().equals(each.node())
                                && ghost.id().equals(each.registration().id())))
                .toList();
        scans.forEach(scan -> unchecked.addAll(scan.unchecked()));
        return new GhostReport(
                ghosts,
                aside,
                List.copyOf(unchecked),
                scans.stream().filter(NodeScan::wasCompared).count(),
                scans.stream().mapToLong(NodeScan::services).sum(),
                scans.stream()
                        .filter(scan -> scan.wasCompared() && !scan.diskWasRead())
                        .count());
    }

    private static Stream<Finding> quarantinedWithoutAgent(ConsulCluster cluster, List<Node> members) {
        Set<String> names = members.stream().map(Node::name).collect(toSet());
        return cluster.catalog().checks().stream()
                .filter(check -> QuarantineRepair.isMark(check) && !names.contains(check.node()))
                .flatMap(
                        check -> cluster
                                .catalog()
                                .registrations(check.node())
                                .find(check.service())
                                .filter(QuarantineRepair::holds)
                                .stream()
                                .map(each -> Finding.aside(check.node(), each, false)));
    }
}
