package dev.keyturn.pki;

import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A P-256 certificate authority that lives in memory, and signs whatever it is told to. */
public final class CertificateIssuer {
    private final KeyPair keys = Keys.generate();
    private final Mint mint;
    private final Cert certificate;

    /** Makes a root. */
    public CertificateIssuer(String commonName, Instant notBefore, Instant notAfter) {
        this(commonName, notBefore, notAfter, null);
    }

    private CertificateIssuer(
            String commonName, Instant notBefore, Instant notAfter, @Nullable CertificateIssuer parent) {
        mint = Mint.of(commonName, keys);
        certificate =
                (parent == null ? mint : parent.mint).authority(commonName, keys.getPublic(), notBefore, notAfter);
    }

    public X509Certificate certificate() {
        return certificate.standard().orElseThrow();
    }

    /** Returns its own certificate and key. */
    public Identity identity() {
        return Identity.of(List.of(certificate()), keys.getPrivate());
    }

    public CertificateIssuer intermediate(String commonName, Instant notBefore, Instant notAfter) {
        return new CertificateIssuer(commonName, notBefore, notAfter, this);
    }

    /** Signs another CA's name and key. */
    public X509Certificate crossSign(CertificateIssuer other, Instant notBefore, Instant notAfter) {
        return mint.authority(other.certificate.commonName(), other.keys.getPublic(), notBefore, notAfter)
                .standard()
                .orElseThrow();
    }

    /** Issues a leaf with a new key. Each name is a DNS name, an IP address or a URI. */
    public Identity issue(String commonName, List<String> names, Instant notBefore, Instant notAfter) {
        KeyPair leafKeys = Keys.generate();
        Cert leaf =
                mint.leaf(new Profile(commonName, "", names, false, false), leafKeys.getPublic(), notBefore, notAfter);
        return new Identity(leaf.pem(), Keys.pem(leafKeys.getPrivate()));
    }
}
