package dev.keyturn.cert.inventory.scan;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.Finding.Severity;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.cert.inventory.check.ChainChecks;
import dev.keyturn.cert.inventory.check.KeyChecks;
import dev.keyturn.cert.inventory.check.NodeTls;
import dev.keyturn.cert.inventory.check.ScanCollector;
import dev.keyturn.host.Host;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.PublicKeyInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Holds the steps that the scans of a Consul agent and of a CockroachDB node share. One thread scans a node. */
abstract sealed class NodeCertScan permits AgentScan, CockroachNodeScan {
    final ScanContext scanning;
    final ScanCollector survey;
    final NodeTls nodeTls;

    /** Each entry says what could not be checked on this node. They are reported together. */
    final List<String> failures = new ArrayList<>();

    NodeCertScan(ClusterCertScan whole, NodeTls nodeTls) {
        this.scanning = whole.scanning;
        this.survey = whole.survey;
        this.nodeTls = nodeTls;
    }

    /** Returns empty if the port showed nothing, which then counts among the failures. */
    final Optional<Handshake> shake(String port, Supplier<Handshake> probe) {
        try {
            return Optional.of(probe.get());
        } catch (ConnectionException e) {
            failures.add(port + ": " + e.getMessage());
            return Optional.empty();
        }
    }

    /** Records a chain that the node showed on one of its ports. */
    final void listServed(String port, String address, List<Cert> chain, boolean automatic) {
        ChainChecks.served(survey, chain, nodeTls.node, port + " " + address);
        survey.describe(chain.get(0), seen -> seen.automatic = automatic);
        nodeTls.serves.add(new NodeTrust.Use(port, chain.get(0).sha256(), automatic));
    }

    /** Flags a served certificate if its file, which must have a certificate, now starts with another. */
    final void compareWithDisk(Cert served, CertificateFile file, String reload) {
        Cert onDisk = file.certificates().get(0);
        if (!onDisk.equals(served)) {
            String message = nodeTls.node + " serves this, but " + file.source()
                    + " now has another certificate, which ends " + PlainText.time(onDisk.notAfter());
            String remedy = reload + " if that one is meant; a restart would load it too";
            survey.flag(served, Code.DISK_DIFFERS.warning(message, remedy));
        }
    }

    /** Checks a key that stays on the node against its certificate. It is fatal if the server is known to refuse it. */
    final void checkKey(Cert leaf, String path, Host.KeyFile key, boolean fatal) {
        String where = path + " on " + nodeTls.node;
        KeyChecks.exposure(where, key.mode(), key.ownedByRoot() && !fatal, fatal)
                .ifPresent(finding -> survey.flag(leaf, finding));
        Optional<PublicKeyInfo> half = PublicKeyInfo.fromPem(key.publicPem());
        if (half.isEmpty()) {
            survey.note("whether " + where
                    + " fits its certificate was not checked, which takes openssl there and a key without a password");
        } else if (!half.get().id().equals(leaf.key().id())) {
            survey.flag(leaf, KeyChecks.mismatch(where, Severity.CRITICAL));
        }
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
            survey.skip(nodeTls.node, String.join("; ", failures));
        }
    }
}
