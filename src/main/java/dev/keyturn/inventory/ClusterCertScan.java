package dev.keyturn.inventory;

import dev.keyturn.base.Unchecked;
import dev.keyturn.net.ConnectionException;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.Handshake;
import dev.keyturn.net.Listener;
import dev.keyturn.pki.Cert;
import dev.keyturn.pki.Contents;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The steps that the scans of a Consul and of a CockroachDB cluster share. */
abstract sealed class ClusterCertScan permits ConsulScan, CockroachScan {
    final Scanning scanning;
    final Survey survey;

    /** Lists and trusts the cluster's saved CAs or, where it has none, trusts the system's. */
    ClusterCertScan(Scanning scanning, String cluster, String caPem) {
        this.scanning = scanning;
        this.survey = scanning.survey(cluster);
        List<Cert> saved = Contents.read(caPem, "the saved CA").certificates();
        survey.see(saved, survey.at("", Sighting.How.SAVED, "the CA saved in Keyturn"));
        survey.trust(saved.isEmpty() ? scanning.systemRoots() : saved);
    }

    /** Returns the way to one of the cluster's saved addresses. */
    abstract Listener portOf(Endpoint address);

    /**
     * Lists what saved addresses serve, and returns those that showed nothing. A load balancer has a certificate of its
     * own, and an expired one is just what keeps the API from being asked.
     */
    final List<Unchecked> probe(List<Endpoint> addresses) {
        List<Optional<Unchecked>> failures = scanning.each(addresses, address -> {
            try {
                Handshake handshake = scanning.prober.certificates(portOf(address));
                ChainChecks.served(survey, handshake.chain(), "", "its address " + address.authority());
                return Optional.empty();
            } catch (ConnectionException e) {
                return Optional.of(new Unchecked(address.authority(), e.messageAndHint()));
            }
        });
        return failures.stream().flatMap(Optional::stream).toList();
    }

    /** Finds the nodes that are left on an old root, judging each by the given certificate, and those that cannot verify each other. */
    final <T extends NodeCertScan> void compare(List<T> scans, Function<T, Optional<Cert>> installedOn) {
        Map<Station, Cert> installed = new LinkedHashMap<>();
        scans.forEach(scan -> installedOn.apply(scan).ifPresent(leaf -> installed.put(scan.station, leaf)));
        Mesh mesh = new Mesh(
                survey,
                scans.stream()
                        .map(scan -> scan.station)
                        .filter(station -> !station.serves.isEmpty())
                        .toList());
        mesh.flagStragglers(installed);
        mesh.conclude();
    }
}
