package dev.keyturn.cluster.disk;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.LiveCluster;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.route.StolenNodes;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.FanOut;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One node of either kind of cluster, and how far Keyturn gets there. Finding that out changes nothing.
 *
 * @param role such as "server"
 * @param route the way to its API, in words
 * @param release empty where it could not be asked
 * @param unreachable why its API cannot be used, or null if it can
 * @param host null without host access
 */
public record NodeState(
        String name,
        NodeAddress machine,
        String role,
        String route,
        String release,
        @Nullable KeyturnException unreachable,
        @Nullable HostReport host) {
    /** Holds the nodes, and why there may be more. */
    public record Survey(List<NodeState> nodes, List<NotChecked> unchecked) {}

    public static Survey survey(LiveCluster cluster, Cancellation cancellation) {
        Map<NodeId, HostReport> hosts = HostReport.test(cluster, node -> true, cancellation).stream()
                .collect(Collectors.toMap(report -> report.node().id(), report -> report, (first, second) -> first));
        return cluster.match(consul -> ofConsul(consul, hosts), cockroach -> ofCockroach(cockroach, hosts));
    }

    /** Returns the names and machines alone, for which no node is asked. */
    public static Map<String, NodeAddress> machinesOf(LiveCluster cluster) {
        Map<String, NodeAddress> machines = new TreeMap<>();
        Stream<Map.Entry<String, NodeAddress>> all = cluster.match(
                consul -> AgentRoster.of(consul, List.of()).require().stream()
                        .map(node -> Map.entry(node.name(), NodeAddress.of(node))),
                cockroach -> CockroachRoster.require(cockroach).nodes().stream()
                        .map(node -> Map.entry(node.name(), NodeAddress.of(node))));
        all.forEach(each -> machines.put(each.getKey(), each.getValue()));
        return machines;
    }

    /** Returns whether its data and its configuration, or its certificates, could be read. */
    public boolean isReadable() {
        return host != null && host.problems().isEmpty();
    }

    /** Returns whether Keyturn may also write any file there, and restart a service. */
    public boolean isFixable() {
        return host != null && "root".equals(host.user());
    }

    private static Survey ofConsul(ConsulCluster cluster, Map<NodeId, HostReport> hosts) {
        AgentRoster roster = AgentRoster.of(cluster, List.of());
        return new Survey(
                FanOut.map(roster.require(), node -> {
                    ConnectionReport.AgentState agent = ConnectionReport.AgentState.probe(cluster, node);
                    return new NodeState(
                            node.name(),
                            NodeAddress.of(node),
                            node.member().server() ? "server" : "client",
                            node.route().describe(),
                            agent.info() == null ? "" : agent.info().version(),
                            agent.failure(),
                            hosts.get(node.id()));
                }),
                roster.gap().map(List::of).orElseGet(cluster::silentDatacenters));
    }

    private static Survey ofCockroach(CockroachCluster cluster, Map<NodeId, HostReport> hosts) {
        CockroachCluster.Discovery found = CockroachRoster.require(cluster);
        return new Survey(
                FanOut.map(found.nodes(), node -> {
                    NodeAddress machine = NodeAddress.of(node);
                    Optional<Endpoint> http = cluster.route(node)
                            .map(Route::endpoint)
                            .or(() -> Optional.of(node.httpAddress())
                                    .filter(address -> !address.isEmpty())
                                    .map(address -> Endpoint.parse(address, SavedCockroach.HTTP_PORT)));
                    boolean answers = found.gaugesOf(node).isPresent()
                            || http.filter(port -> cluster.answers(node, port)).isPresent();
                    return new NodeState(
                            node.name(),
                            machine,
                            "node",
                            http.map(Endpoint::toString).orElse(node.address()),
                            node.version(),
                            cluster.hosts().stolen().has(machine.id())
                                    ? StolenNodes.refusal(machine.id())
                                    : answers
                                            ? null
                                            : new KeyturnException(
                                                    ErrorCode.UNREACHABLE,
                                                    "its HTTP port does not answer with a certificate of this cluster",
                                                    "check that the node runs; one that listens on localhost needs the API's address in its host access"),
                            hosts.get(machine.id()));
                }),
                found.problems());
    }
}
