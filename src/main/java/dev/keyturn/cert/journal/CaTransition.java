package dev.keyturn.cert.journal;

import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.x509.Cert;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The CAs of a rollover.
 *
 * @param next the fingerprint of the authority that signs from now on; for Connect, the ID of the new root's key
 * @param nextPem the root above it; for Connect, empty until Consul has made it
 * @param bridgePem that root as the old CA has signed it, or empty
 * @param ownTrustPem Keyturn's CA file as it was; likewise its client certificate
 */
public record CaTransition(
        String oldPem,
        String next,
        String nextPem,
        String bridgePem,
        String ownTrustPem,
        @Nullable CertifiedKey ownCertificate) {
    /** Returns one that has nothing of Keyturn's own, as a rotation of the Connect root does. */
    public static CaTransition ofRoots(String oldPem, String next, String nextPem) {
        return new CaTransition(oldPem, next, nextPem, "", "", null);
    }

    public List<Cert> old() {
        return Certificates.split(oldPem);
    }

    public List<Cert> fresh() {
        return Certificates.split(nextPem);
    }

    public List<Cert> both() {
        return Stream.concat(fresh().stream(), old().stream()).toList();
    }

    /** Returns the CAs that the nodes move to in that direction. */
    public List<Cert> target(boolean reverse) {
        return reverse ? old() : fresh();
    }

    public List<Cert> bridge() {
        return Certificates.split(bridgePem);
    }

    public List<Cert> ownTrust() {
        return Certificates.split(ownTrustPem);
    }

    public CaTransition withoutSecrets() {
        return new CaTransition(oldPem, next, nextPem, bridgePem, ownTrustPem, null);
    }
}
