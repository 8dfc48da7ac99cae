package dev.keyturn.cert.inventory.scan;

import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.check.TrustMatrix;
import dev.keyturn.cluster.disk.CockroachRoster;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cockroach.NodeMetrics;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Finds a CockroachDB cluster's certificates: served, loaded, on disk and, failing those, as its gauges tell them. */
final class CockroachScan extends ClusterCertScan {
    private final CockroachCluster cluster;

    CockroachScan(CockroachCluster cluster, ScanContext scanning) {
        super(cluster.saved(), cluster.hosts(), scanning);
        this.cluster = cluster;
    }

    @Override
    void collect() {

        CockroachCluster.Discovery found = CockroachRoster.completing(cluster.discover(), cluster);
        found.problems().forEach(problem -> survey.skip(problem.source(), problem.message()));
        boolean signedIn = found.isComplete(cluster.saved());
        if (!cluster.saved().hasLogin()) {
            survey.note(
                    "without a login, a node's other certificates are known only by the end of the first in each file");
        }
        List<CockroachNodeScan> scans =
                scanning.each(found.nodes(), node -> new CockroachNodeScan(cluster, this, node, found).run(signedIn));
        // Discovery has already reported the addresses that do not answer.
        probe(address ->
                found.nodes().stream().noneMatch(node -> node.httpAddress().equals(address.authority())));
        scans.forEach(CockroachNodeScan::addWhatIsOnlyReported);
        found.gauges().values().stream()
                .map(NodeMetrics::licence)
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(this::licence);

        scans.forEach(CockroachNodeScan::checkRoot);
        TrustMatrix.check(survey, scans.stream().map(scan -> scan.nodeTls).toList());
    }

    /** The gauge counts from this moment, whatever time the scan is judged at. */
    private void licence(Duration left) {
        Instant end = Instant.now().plus(left).truncatedTo(ChronoUnit.MINUTES);
        Optional<Finding> finding =
                survey.horizon.ofEnd("it", end, "set a new key in the cluster setting enterprise.license");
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
                List.of(publishedAs("its metrics")),
                finding.stream().toList()));
    }
}
