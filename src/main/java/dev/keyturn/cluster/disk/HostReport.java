package dev.keyturn.cluster.disk;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.LiveCluster;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cockroach.CockroachNode;
import dev.keyturn.net.FanOut;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the result of trying the host access to one node. Trying changes nothing.
 *
 * @param user who Keyturn is there; null if no shell was had
 * @param dataDir null unless it was read and is this node's. For CockroachDB it is the certificates folder
 * @param problems what went wrong, each with its remedy
 */
public record HostReport(
        NodeAddress node,
        HostRule rule,
        @Nullable String user,
        @Nullable String dataDir,
        List<String> configuration,
        List<KeyturnException> problems) {
    /** Returns one report for each wanted node that a rule covers. */
    public static List<HostReport> test(LiveCluster cluster, Predicate<NodeId> wanted, Cancellation cancellation) {
        Stream<Trial> trials = cluster.match(
                consul -> AgentRoster.of(consul, List.of()).require().stream()
                        .filter(consul.hosts()::covers)
                        .map(node -> new Trial(node.id(), () -> test(consul, node))),
                cockroach -> CockroachRoster.require(cockroach).nodes().stream()
                        .filter(node -> cockroach.hosts().covers(NodeAddress.of(node)))
                        .map(node -> new Trial(NodeAddress.of(node).id(), () -> test(cockroach, node))));
        return FanOut.map(trials.filter(each -> wanted.test(each.node)).toList(), each -> {
            cancellation.check();
            return each.report.get();
        });
    }

    private record Trial(NodeId node, Supplier<HostReport> report) {}

    private static HostReport test(CockroachCluster cluster, CockroachNode node) {
        HostAccess hosts = cluster.hosts();
        NodeAddress machine = NodeAddress.of(node);
        HostRule rule = hosts.require(machine);
        String user = null;
        try {
            user = hosts.open(machine).user();
            return new HostReport(
                    machine, rule, user, CockroachDisk.read(cluster, node).folder(), List.of(), List.of());
        } catch (KeyturnException e) {
            return new HostReport(machine, rule, user, null, List.of(), List.of(e));
        }
    }

    private static HostReport test(ConsulCluster cluster, Node node) {
        String user = null;
        String dataDir = null;
        List<String> places = List.of();
        List<KeyturnException> problems = new ArrayList<>();
        try {
            AgentDisk disk = new AgentDisk(cluster, node);
            user = disk.host().user();
            dataDir = disk.data().path();
            AgentDisk.Configuration configuration = disk.configuration();
            places = configuration.places();
            configuration
                    .unreadable()
                    .forEach(each -> problems.add(new KeyturnException(
                            ErrorCode.FILE_UNUSABLE, "cannot read " + each.source() + ": " + each.message(), "")));
        } catch (KeyturnException e) {
            problems.add(e);
        }
        return new HostReport(
                NodeAddress.of(node), cluster.hosts().require(NodeAddress.of(node)), user, dataDir, places, problems);
    }
}
