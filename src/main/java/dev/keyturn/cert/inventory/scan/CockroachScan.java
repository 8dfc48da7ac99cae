package dev.keyturn.cert.inventory.scan;

import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cockroach.NodeMetrics;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.TlsEndpoint;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;

/** A CockroachDB cluster's certificates: served, loaded, on disk and, failing those, as its gauges tell them. */
public final class CockroachScan extends ClusterCertScan {
    private final CockroachCluster cluster;

    private CockroachScan(CockroachCluster cluster, ScanContext scanning) {
        super(scanning, cluster.saved().name(), cluster.saved().caPem());
        this.cluster = cluster;
    }

    public static ScanResult run(CockroachCluster cluster, ScanContext scanning) {
        return new CockroachScan(cluster, scanning).run();
    }

    private ScanResult run() {

        CockroachCluster.Discovery found = cluster.discover();
        found.problems().forEach(problem -> survey.skip(problem.source(), problem.message()));
        boolean signedIn = cluster.saved().hasLogin()
                && found.loginFailure() == null
                && !found.gauges().isEmpty();
        if (!cluster.saved().hasLogin()) {
            survey.note(
                    "without a login, a node's other certificates are known only by the end of the first in each file");
        }
        List<CockroachNodeScan> scans = scanning.each(
                found.nodes(),
                node -> new CockroachNodeScan(
                                cluster, this, node, found.gaugesOf(node).orElse(null))
                        .run(signedIn));
        // Discovery has already reported the addresses that do not answer.
        probe(cluster.saved().addresses().stream()
                .filter(address -> found.nodes().stream()
                        .noneMatch(node -> node.httpAddress().equals(address.authority())))
                .toList());
        scans.forEach(CockroachNodeScan::addWhatIsOnlyReported);
        found.gauges().values().stream()
                .map(NodeMetrics::licence)
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(this::licence);

        compare(scans, scan -> scan.station.inbound.stream().findFirst().filter(leaf -> !scan.flagsOldRoot()));
        return survey.conclude(true);
    }

    /** The gauge counts from this moment, whatever time the scan is judged at. */
    private void licence(Duration left) {
        Instant end = Instant.now().plus(left).truncatedTo(ChronoUnit.MINUTES);
        survey.add(new InventoryItem(
                "licence:" + survey.scope,
                InventoryItem.Kind.LICENCE,
                "CockroachDB licence",
                null,
                null,
                null,
                end,
                "",
                null,
                List.of(survey.at("", Sighting.How.PUBLISHED, "its metrics")),
                scanning.horizon.ofEnd("it", end, "set a new key in the cluster setting enterprise.license").stream()
                        .toList()));
    }

    @Override
    TlsEndpoint portOf(Endpoint address) {
        return TlsEndpoint.of(address, cluster.saved().serverName())
                .through(cluster.hosts().tunnel(cluster.saved().via()));
    }
}
