package dev.keyturn.pki.file;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.PublicKeyInfo;
import java.io.IOException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.util.Optional;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.jspecify.annotations.Nullable;

/** A private key in a file, opened or not. It prints nothing of the key. */
public final class FoundKey {
    private final String place;
    private final boolean encrypted;
    private final @Nullable PrivateKeyInfo info;
    private final @Nullable PublicKeyInfo publicPart;
    private final @Nullable BadInputException lock;

    FoundKey(String place, boolean encrypted, PrivateKeyInfo info) throws IOException {
        this.place = place;
        this.encrypted = encrypted;
        this.info = info;
        this.publicPart = PublicKeyInfo.half(info).map(PublicKeyInfo::of).orElse(null);
        this.lock = null;
    }

    FoundKey(String place, BadInputException lock) {
        this.place = place;
        this.encrypted = true;
        this.info = null;
        this.publicPart = null;
        this.lock = lock;
    }

    public boolean isEncrypted() {
        return encrypted;
    }

    /** Returns why it could not be opened. */
    public Optional<BadInputException> lock() {
        return Optional.ofNullable(lock);
    }

    public Optional<PublicKeyInfo> publicPart() {
        return Optional.ofNullable(publicPart);
    }

    public boolean belongsTo(Cert certificate) {
        return publicPart != null && publicPart.id().equals(certificate.key().id());
    }

    /** Throws unless it is open, and of a kind that Java can use. */
    PrivateKey usable() {
        return converted(converter -> converter.getPrivateKey(requireNonNull(info)));
    }

    KeyPair pair() {
        return new KeyPair(
                converted(converter -> converter.getPublicKey(
                        PublicKeyInfo.half(requireNonNull(info)).orElseThrow())),
                usable());
    }

    private interface Conversion<T> {
        T by(JcaPEMKeyConverter converter) throws IOException;
    }

    private <T> T converted(Conversion<T> conversion) {
        if (lock != null) {
            throw lock;
        }
        try {
            return conversion.by(
                    new JcaPEMKeyConverter().setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC"));
        } catch (IOException | RuntimeException e) {
            // The cause is dropped: a parser's message may quote key material.
            throw new BadInputException(
                    "the key at " + place + " is of an unknown kind", "use an RSA, EC or Ed25519 key");
        }
    }

    @Override
    public String toString() {
        return "the key at " + place;
    }
}
