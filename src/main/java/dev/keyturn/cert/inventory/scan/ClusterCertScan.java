package dev.keyturn.cert.inventory.scan;

import dev.keyturn.base.NotChecked;
import dev.keyturn.cert.authority.SignedCertificates;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.check.ChainChecks;
import dev.keyturn.cert.inventory.check.ScanCollector;
import dev.keyturn.cluster.live.LiveCluster;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Holds the steps that the scans of a Consul and of a CockroachDB cluster share. */
public abstract sealed class ClusterCertScan permits ConsulScan, CockroachScan {
    final ScanContext scanning;
    final ScanCollector survey;
    private final Cluster saved;
    private final HostAccess hosts;

    /** Lists and trusts the cluster's saved CAs or, where it has none, trusts the system's. */
    ClusterCertScan(Cluster saved, HostAccess hosts, ScanContext scanning) {
        this.saved = saved;
        this.hosts = hosts;
        this.scanning = scanning;
        this.survey = scanning.survey(saved.name());
        List<Cert> roots = CertificateFile.read(saved.caPem(), "the saved CA").certificates();
        survey.see(roots, survey.at("", Sighting.How.SAVED, "the CA saved in Keyturn"));
        survey.trust(roots.isEmpty() ? scanning.systemRoots() : roots);
    }

    /** Scans a cluster of either kind, with those of the registered certificates that its CAs signed and that no node has shown. */
    public static ScanResult run(
            LiveCluster live, List<SignedCertificates.Entry> signed, List<Cert> retired, ScanContext scanning) {
        ClusterCertScan scan = live.match(
                consul -> new ConsulScan(consul, scanning), cockroach -> new CockroachScan(cockroach, scanning));
        scan.collect();
        Set<Cert> seen = Set.copyOf(scan.survey.certificates());
        List<Cert> roots = Certificates.split(scan.saved.caPem());
        for (SignedCertificates.Entry entry : signed) {
            List<Cert> chain = entry.chain();
            boolean trusted = entry.isUnder(roots);
            if (!seen.contains(chain.get(0)) && (trusted || entry.isUnder(retired))) {
                scan.survey.see(chain, scan.survey.at("", Sighting.How.SAVED, entry.label()));
                if (!trusted) {
                    scan.survey.flag(
                            chain.get(0),
                            Finding.Code.CANNOT_VERIFY.critical(
                                    "it is from a CA that " + scan.saved.name()
                                            + " has dropped, and Keyturn has not reissued it",
                                    "issue it again ('keyturn ca issue'), or stop watching it ('keyturn cert unwatch')"));
                }
            }
        }
        return scan.survey.conclude(true);
    }

    /** Records in the survey all that the cluster and its nodes show. */
    abstract void collect();

    /**
     * Lists what some saved addresses serve, and returns those that showed nothing. A load balancer has a certificate of its
     * own, and an expired one is just what keeps the API from being asked.
     */
    final List<NotChecked> probe(Predicate<Endpoint> wanted) {
        List<Endpoint> addresses = saved.addresses().stream().filter(wanted).toList();
        List<Optional<NotChecked>> failures = scanning.each(addresses, address -> {
            try {
                TlsEndpoint port = TlsEndpoint.of(address, saved.serverName()).through(hosts.tunnel(saved.via()));
                Handshake handshake = scanning.prober.certificates(port);
                ChainChecks.served(survey, handshake.chain(), "", "its address " + address.authority());
                return Optional.empty();
            } catch (ConnectionException e) {
                return Optional.of(new NotChecked(address.authority(), e.messageAndHint()));
            }
        });
        return failures.stream().flatMap(Optional::stream).toList();
    }

    final Sighting publishedAs(String place) {
        return survey.at("", Sighting.How.PUBLISHED, place);
    }
}
