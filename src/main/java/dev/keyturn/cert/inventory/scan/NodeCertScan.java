package dev.keyturn.cert.inventory.scan;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.cert.inventory.check.ChainChecks;
import dev.keyturn.cert.inventory.check.NodeTls;
import dev.keyturn.cert.inventory.check.ScanCollector;
import dev.keyturn.host.Host;
import dev.keyturn.pki.x509.Cert;
import java.util.ArrayList;
import java.util.List;

/** The steps that the scans of a Consul agent and of a CockroachDB node share. One thread scans a node. */
abstract sealed class NodeCertScan permits AgentScan, CockroachNodeScan {
    final ScanContext scanning;
    final ScanCollector survey;
    final NodeTls station;

    /** Each entry says what could not be checked on this node. They are reported together. */
    final List<String> failures = new ArrayList<>();

    NodeCertScan(ClusterCertScan whole, NodeTls station) {
        this.scanning = whole.scanning;
        this.survey = whole.survey;
        this.station = station;
    }

    /** Records a chain that the node showed on one of its ports. */
    final void listServed(String port, String address, List<Cert> chain, boolean automatic) {
        ChainChecks.served(survey, chain, station.node, port + " " + address);
        survey.describe(chain.get(0), seen -> seen.automatic = automatic);
        station.serves.add(new NodeTrust.Use(port, chain.get(0).sha256(), automatic));
    }

    final void noteUnreadable(Host.Listing listing) {
        listing.unreadable().forEach(each -> failures.add("cannot read " + each.source() + ": " + each.message()));
    }

    /** Runs the checks that need host access. If that fails, the rest of the scan goes on. */
    final void withHostAccess(Runnable checks) {
        try {
            checks.run();
        } catch (KeyturnException e) {
            failures.add("its files were not read: " + e.messageAndHint());
        }
    }

    final void reportFailures() {
        if (!failures.isEmpty()) {
            survey.skip(station.node, String.join("; ", failures));
        }
    }
}
