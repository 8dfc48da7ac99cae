package dev.keyturn.cluster.disk;

import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cockroach.CockroachNode;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.FanOut;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Completes the nodes that a CockroachDB cluster shows with those that Keyturn remembers, or that the administrator has named. */
public final class CockroachRoster {
    private CockroachRoster() {}

    /** A node whose certificate has expired describes itself too, and is sent no login. */
    public static CockroachCluster.Discovery of(CockroachCluster cluster) {
        return completing(cluster.discoverEvenIfExpired(), cluster);
    }

    public static CockroachCluster.Discovery completing(CockroachCluster.Discovery found, CockroachCluster cluster) {
        List<CockroachNode> absent = cluster.memory().known().nodes().stream()
                .filter(known -> found.nodes().stream().noneMatch(known::isSameAs))
                .toList();
        Stream<CockroachNode> all = Stream.concat(
                found.nodes().stream(),
                FanOut.map(absent, node -> node.id() == 0 ? described(cluster, node) : node).stream());
        return new CockroachCluster.Discovery(
                all.sorted(Comparator.comparingInt(CockroachNode::id)).toList(),
                found.gauges(),
                found.failures(),
                found.loginFailure());
    }

    /** Throws why the cluster cannot be asked, if no node is known. */
    static CockroachCluster.Discovery require(CockroachCluster cluster) {
        CockroachCluster.Discovery found = of(cluster);
        return found.nodes().isEmpty() ? found.requireConnected() : found;
    }

    /** A node that has only been named has its other ports on its command line. */
    private static CockroachNode described(CockroachCluster cluster, CockroachNode node) {
        return Attempt.of(() -> CockroachDisk.processes(cluster.hosts().open(NodeAddress.of(node)), node.address(), ""))
                .filter(processes -> processes.size() == 1)
                .map(processes -> CockroachNode.named(
                        node.name(), node.address(), processes.get(0).arguments()))
                .orElse(node);
    }
}
