package dev.keyturn.cluster.disk;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.net.tls.ConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The agents of a Consul cluster. While it cannot be asked, they are those that Keyturn remembers or, failing that, those that
 * the machines behind its addresses tell of. No token is sent to find them.
 *
 * @param outage why the cluster could not be asked, or null if it could
 */
public record AgentRoster(List<Node> nodes, @Nullable KeyturnException outage) {
    /** A healthy cluster has elected its next leader within this time. */
    private static final Duration ELECTION = Duration.ofSeconds(4);

    /** The names help where the way to a machine depends on one. Members that have left are among the result. */
    public static AgentRoster of(ConsulCluster cluster, List<NodePattern> names) {
        KeyturnException outage;
        try {
            if (Cancellation.never().waitUntil(ELECTION, cluster.catalog()::hasLeader)) {
                return new AgentRoster(withSilentDatacenters(cluster), null);
            }
            outage = new KeyturnException(
                    ErrorCode.NO_LEADER,
                    cluster.name() + " has no leader",
                    "its servers may be down, or their certificates may have expired ('keyturn cert scan')");
        } catch (ConnectionException e) {
            outage = e;
        } catch (ConsulException e) {
            if (!e.isPassing()) {
                throw e;
            }
            outage = e;
        }
        return during(outage, cluster, names);
    }

    /** Does the same for a cluster that has just failed to answer. */
    public static AgentRoster during(KeyturnException outage, ConsulCluster cluster, List<NodePattern> names) {
        cluster.expectOutage();
        return new AgentRoster(new OfflineAgents(cluster).find(names), outage);
    }

    /** Returns those that have not left. Throws the outage if none is known. */
    public List<Node> require() {
        if (nodes.isEmpty() && outage != null) {
            throw outage;
        }
        return nodes.stream().filter(node -> !node.member().left()).toList();
    }

    /** Returns why there may be more. */
    public Optional<NotChecked> gap() {
        return Optional.ofNullable(outage)
                .map(why -> new NotChecked(
                        "nodes",
                        nodes.isEmpty()
                                ? why.messageAndHint()
                                : "the cluster cannot be asked, so only the nodes that were known before are listed: "
                                        + why.getMessage()));
    }

    private static List<Node> withSilentDatacenters(ConsulCluster cluster) {
        Set<String> silent =
                cluster.silentDatacenters().stream().map(NotChecked::source).collect(toSet());
        List<Node> nodes = new ArrayList<>(cluster.members());
        if (!silent.isEmpty()) {
            cluster.expectOutage();
            new OfflineAgents(cluster)
                    .remembered().stream()
                            .filter(node -> silent.contains(node.id().datacenter()))
                            .forEach(nodes::add);
        }
        return List.copyOf(nodes);
    }
}
