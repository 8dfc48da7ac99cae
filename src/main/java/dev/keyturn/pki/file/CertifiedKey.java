package dev.keyturn.pki.file;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.x509.Cert;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;

/** A certificate chain, leaf first, with the leaf's private key as PEM. */
public record CertifiedKey(String chainPem, Secret keyPem) {
    /** Checks that the two files belong together; they may be one. The chain may be in any order. */
    public static CertifiedKey of(CertificateFile certificates, CertificateFile keys) {
        List<Cert> chain = new ArrayList<>(certificates.requireCertificates());
        FoundKey key = keys.keys().stream()
                .filter(each -> chain.stream().anyMatch(each::belongsTo))
                .findFirst()
                .orElseGet(() -> firstKey(keys));
        PrivateKey usable = key.usable();
        Cert leaf = chain.stream()
                .filter(key::belongsTo)
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "the key in " + keys.source() + " does not belong to the certificate in "
                                + certificates.source(),
                        "choose the two files that were made together"));
        chain.remove(leaf);
        chain.add(0, leaf);
        return of(Certificates.usable(chain, certificates.source()), usable);
    }

    public static CertifiedKey read(
            byte[] certificates, String certificateSource, byte[] key, String keySource, List<Secret> passwords) {
        return of(
                CertificateFile.read(certificates, certificateSource, passwords),
                CertificateFile.read(key, keySource, passwords));
    }

    public static CertifiedKey of(List<X509Certificate> chain, PrivateKey key) {
        return new CertifiedKey(Certificates.toPem(chain), Keys.pem(key));
    }

    public List<X509Certificate> chain() {
        return Certificates.fromPem(chainPem);
    }

    /** Returns the {@link Keys#digest} of its public key. */
    public String keyDigest() {
        return Keys.digest(chain().get(0).getPublicKey());
    }

    public PrivateKey key() {
        return firstKey(CertificateFile.read(keyPem.utf8(), "the stored key")).usable();
    }

    static FoundKey firstKey(CertificateFile file) {
        if (!file.keys().isEmpty()) {
            return file.keys().get(0);
        }
        throw file.problems().isEmpty()
                ? new BadInputException(
                        "no private key was found in " + file.source(),
                        "choose a file with a key in PKCS#1, SEC1, PKCS#8, PKCS#12 or JKS form")
                : file.problems().get(0);
    }
}
