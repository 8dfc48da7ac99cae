package dev.keyturn.pki.x509;

import java.security.PublicKey;
import java.security.interfaces.ECPublicKey;
import java.util.Arrays;
import org.bouncycastle.jcajce.provider.asymmetric.ec.BCECPublicKey;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.jspecify.annotations.Nullable;

/**
 * BouncyCastle's form of an EC key, which keeps tables that speed up each further check of a signature. It equals the JDK's
 * form, as those do each other, so that a certificate recalls having been verified with it.
 */
final class IssuerKey extends BCECPublicKey {
    private final byte[] encoded;

    private IssuerKey(ECPublicKey key) {
        super(key, BouncyCastleProvider.CONFIGURATION);
        this.encoded = key.getEncoded();
    }

    static PublicKey of(PublicKey key) {
        return key instanceof ECPublicKey curved && !(key instanceof BCECPublicKey) ? new IssuerKey(curved) : key;
    }

    @Override
    public byte[] getEncoded() {
        return encoded.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PublicKey key && Arrays.equals(encoded, key.getEncoded());
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(encoded);
    }
}
