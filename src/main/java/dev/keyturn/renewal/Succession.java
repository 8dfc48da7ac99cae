package dev.keyturn.renewal;

import dev.keyturn.pki.Cert;
import dev.keyturn.pki.Certificates;
import dev.keyturn.pki.Identity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The CAs of a rollover.
 *
 * @param next the fingerprint of the authority that signs from now on; for Connect, the ID of the new root's key
 * @param nextPem the root above it; for Connect, empty until Consul has made it
 * @param bridgePem that root as the old CA has signed it, or empty
 * @param ownTrustPem Keyturn's CA file as it was; likewise its client certificate
 */
public record Succession(
        String oldPem,
        String next,
        String nextPem,
        String bridgePem,
        String ownTrustPem,
        @Nullable Identity ownCertificate) {
    public List<Cert> old() {
        return Certificates.split(oldPem);
    }

    public List<Cert> fresh() {
        return Certificates.split(nextPem);
    }

    public List<Cert> bridge() {
        return Certificates.split(bridgePem);
    }

    Succession withoutSecrets() {
        return new Succession(oldPem, next, nextPem, bridgePem, ownTrustPem, null);
    }
}
