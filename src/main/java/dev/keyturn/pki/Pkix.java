package dev.keyturn.pki;

import java.security.GeneralSecurityException;

/** Signature checks, by the libraries. BouncyCastle checks an EC signature several times faster than the JDK. */
final class Pkix {
    private Pkix() {}

    static boolean isSignedBy(Cert certificate, Cert issuer) {
        if (certificate.standard().isEmpty() || issuer.standard().isEmpty()) {
            return false;
        }
        try {
            // The JDK remembers the result.
            certificate.standard().get().verify(issuer.verifyingKey(), Bouncy.PROVIDER.getName());
            return true;
        } catch (GeneralSecurityException | RuntimeException e) {
            return false;
        }
    }
}
