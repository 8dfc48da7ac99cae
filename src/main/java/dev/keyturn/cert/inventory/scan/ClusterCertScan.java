package dev.keyturn.cert.inventory.scan;

import dev.keyturn.base.NotChecked;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.check.ChainChecks;
import dev.keyturn.cert.inventory.check.NodeTls;
import dev.keyturn.cert.inventory.check.ScanCollector;
import dev.keyturn.cert.inventory.check.TrustMatrix;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.x509.Cert;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The steps that the scans of a Consul and of a CockroachDB cluster share. */
abstract sealed class ClusterCertScan permits ConsulScan, CockroachScan {
    final ScanContext scanning;
    final ScanCollector survey;

    /** Lists and trusts the cluster's saved CAs or, where it has none, trusts the system's. */
    ClusterCertScan(ScanContext scanning, String cluster, String caPem) {
        this.scanning = scanning;
        this.survey = scanning.survey(cluster);
        List<Cert> saved = CertificateFile.read(caPem, "the saved CA").certificates();
        survey.see(saved, survey.at("", Sighting.How.SAVED, "the CA saved in Keyturn"));
        survey.trust(saved.isEmpty() ? scanning.systemRoots() : saved);
    }

    /** Returns the way to one of the cluster's saved addresses. */
    abstract TlsEndpoint portOf(Endpoint address);

    /**
     * Lists what saved addresses serve, and returns those that showed nothing. A load balancer has a certificate of its
     * own, and an expired one is just what keeps the API from being asked.
     */
    final List<NotChecked> probe(List<Endpoint> addresses) {
        List<Optional<NotChecked>> failures = scanning.each(addresses, address -> {
            try {
                Handshake handshake = scanning.prober.certificates(portOf(address));
                ChainChecks.served(survey, handshake.chain(), "", "its address " + address.authority());
                return Optional.empty();
            } catch (ConnectionException e) {
                return Optional.of(new NotChecked(address.authority(), e.messageAndHint()));
            }
        });
        return failures.stream().flatMap(Optional::stream).toList();
    }

    /** Finds the nodes that are left on an old root, judging each by the given certificate, and those that cannot verify each other. */
    final <T extends NodeCertScan> void compare(List<T> scans, Function<T, Optional<Cert>> installedOn) {
        Map<NodeTls, Cert> installed = new LinkedHashMap<>();
        scans.forEach(scan -> installedOn.apply(scan).ifPresent(leaf -> installed.put(scan.station, leaf)));
        TrustMatrix mesh = new TrustMatrix(
                survey,
                scans.stream()
                        .map(scan -> scan.station)
                        .filter(station -> !station.serves.isEmpty())
                        .toList());
        mesh.flagStragglers(installed);
        mesh.conclude();
    }
}
