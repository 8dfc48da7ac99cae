package dev.keyturn.pki.issue;

import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.x509.Cert;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A P-256 certificate authority that lives in memory, and signs whatever it is told to. */
public final class InMemoryCa {
    private final KeyPair keys = Keys.generate();
    private final CertificateSigner signer;
    private final Cert certificate;

    /** Makes a root. */
    public InMemoryCa(String commonName, Instant notBefore, Instant notAfter) {
        this(commonName, notBefore, notAfter, null);
    }

    private InMemoryCa(String commonName, Instant notBefore, Instant notAfter, @Nullable InMemoryCa parent) {
        signer = CertificateSigner.of(commonName, keys);
        certificate =
                (parent == null ? signer : parent.signer).authority(commonName, keys.getPublic(), notBefore, notAfter);
    }

    public X509Certificate certificate() {
        return certificate.standard().orElseThrow();
    }

    /** Returns its own certificate and key. */
    public CertifiedKey identity() {
        return CertifiedKey.of(List.of(certificate()), keys.getPrivate());
    }

    public InMemoryCa intermediate(String commonName, Instant notBefore, Instant notAfter) {
        return new InMemoryCa(commonName, notBefore, notAfter, this);
    }

    /** Signs another CA's name and key. */
    public X509Certificate crossSign(InMemoryCa other, Instant notBefore, Instant notAfter) {
        return signer.crossSign(other.certificate, notBefore, notAfter)
                .standard()
                .orElseThrow();
    }

    /** Issues a leaf with a new key. Each name is a DNS name, an IP address or a URI. */
    public CertifiedKey issue(String commonName, List<String> names, Instant notBefore, Instant notAfter) {
        KeyPair leafKeys = Keys.generate();
        CertificateProfile profile = new CertificateProfile(commonName, "", names, false, false);
        Cert leaf = signer.leaf(profile, leafKeys.getPublic(), notBefore, notAfter);
        return new CertifiedKey(leaf.pem(), Keys.pem(leafKeys.getPrivate()));
    }
}
