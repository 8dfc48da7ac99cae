package dev.keyturn.inventory;

import dev.keyturn.cluster.CockroachCluster;
import dev.keyturn.cockroach.Gauges;
import dev.keyturn.net.ConnectionException;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.Listener;
import dev.keyturn.pki.Cert;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;

/** A CockroachDB cluster's certificates: served, loaded, on disk and, failing those, as its gauges tell them. */
public final class CockroachScan {
    private final CockroachCluster cluster;
    private final Scanning scanning;
    private final Survey survey;

    private CockroachScan(CockroachCluster cluster, Scanning scanning) {
        this.cluster = cluster;
        this.scanning = scanning;
        this.survey = new Survey(cluster.saved().name());
    }

    public static Scan run(CockroachCluster cluster, Scanning scanning) {
        return new CockroachScan(cluster, scanning).run();
    }

    private Scan run() {
        scanning.trustSaved(survey, cluster.saved().caPem());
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
                                cluster,
                                scanning,
                                survey,
                                node,
                                found.gaugesOf(node).orElse(null))
                        .run(signedIn));
        // A load balancer has a certificate of its own, and an expired one is just what keeps the API from being asked.
        scanning.each(
                cluster.saved().addresses().stream()
                        .filter(address -> found.nodes().stream()
                                .noneMatch(node -> node.httpAddress().equals(address.authority())))
                        .toList(),
                this::address);
        scans.forEach(CockroachNodeScan::addWhatIsOnlyReported);
        found.gauges().values().stream()
                .map(Gauges::licence)
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(this::licence);

        Mesh mesh = new Mesh(
                survey,
                scans.stream()
                        .map(CockroachNodeScan::station)
                        .filter(each -> !each.serves.isEmpty())
                        .toList(),
                scanning.horizon.now());
        Map<Station, Cert> installed = new LinkedHashMap<>();
        scans.stream()
                .filter(scan -> !scan.station().inbound.isEmpty() && !scan.flagsOldRoot())
                .forEach(scan ->
                        installed.put(scan.station(), scan.station().inbound.get(0)));
        mesh.flagStragglers(installed);
        mesh.conclude();
        return survey.conclude(scanning.horizon, true, scanning.cancellation);
    }

    private Endpoint address(Endpoint address) {
        try {
            ChainChecks.served(
                    survey,
                    scanning.prober
                            .certificates(Listener.of(address, cluster.saved().serverName())
                                    .through(cluster.hosts()
                                            .tunnel(cluster.saved().via())))
                            .chain(),
                    survey.at("", Sighting.How.SERVED, "its address " + address.authority()),
                    scanning.horizon.now());
        } catch (ConnectionException e) {
            Logger.getLogger(CockroachScan.class.getName())
                    .log(Level.FINE, "discovery has reported this address already", e);
        }
        return address;
    }

    /** The gauge counts from this moment, whatever time the scan is judged at. */
    private void licence(Duration left) {
        Instant end = Instant.now().plus(left).truncatedTo(ChronoUnit.MINUTES);
        survey.add(new Item(
                "licence:" + survey.scope,
                Item.Kind.LICENCE,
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
}
