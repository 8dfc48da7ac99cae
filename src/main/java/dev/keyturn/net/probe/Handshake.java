package dev.keyturn.net.probe;

import dev.keyturn.pki.x509.Cert;
import java.util.List;
import javax.security.auth.x500.X500Principal;

/**
 * Holds what a port showed in a TLS handshake that was given up before its end. Nothing is verified and nothing is sent over
 * it, so it works as well where the certificate is expired or untrusted, or a client certificate is demanded.
 *
 * @param chain as it was sent, leaf first
 * @param asksForCertificate false also where the handshake was not followed that far
 * @param acceptedIssuers the CAs that it names in asking
 */
public record Handshake(List<Cert> chain, boolean asksForCertificate, List<X500Principal> acceptedIssuers) {
    public Cert leaf() {
        return chain.get(0);
    }
}
