package dev.keyturn.pki;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;

/** A certificate chain, leaf first, with the leaf's private key as PEM. */
public record Identity(String chainPem, Secret keyPem) {
    /** Reads both files and checks that they belong together. The chain may be in any order. */
    public static Identity read(byte[] certificates, String certificateSource, byte[] key, String keySource) {
        List<X509Certificate> chain = new ArrayList<>(Certificates.read(certificates, certificateSource));
        PrivateKey privateKey = PrivateKeys.read(key, keySource);
        X509Certificate leaf = chain.stream()
                .filter(each -> PrivateKeys.belongsTo(privateKey, each))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "the key in " + keySource + " does not belong to the certificate in " + certificateSource,
                        "choose the two files that were made together"));
        chain.remove(leaf);
        chain.add(0, leaf);
        return new Identity(Certificates.toPem(chain), PrivateKeys.toPem(privateKey));
    }

    public List<X509Certificate> chain() {
        return Certificates.fromPem(chainPem);
    }

    public PrivateKey key() {
        return PrivateKeys.read(keyPem.utf8(), "the stored key");
    }
}
