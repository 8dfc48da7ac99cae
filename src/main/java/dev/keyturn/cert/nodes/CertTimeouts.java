package dev.keyturn.cert.nodes;

import dev.keyturn.base.Cancellation;
import dev.keyturn.net.probe.TlsProbe;
import java.time.Duration;

/**
 * How long work on certificates waits.
 *
 * @param proof for a node to serve what it was given
 * @param health for the cluster, or a node's services, to be healthy again
 * @param command for a reload command
 */
public record CertTimeouts(Duration timeout, Duration proof, Duration health, Duration command) {
    /** Its handshakes are not cut short by a request to pause, since a node may be waiting for its proof. */
    TlsProbe prober() {
        return new TlsProbe(timeout, Cancellation.never());
    }
}
