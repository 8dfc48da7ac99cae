package dev.keyturn.pki.file;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.x509.Der;
import dev.keyturn.pki.x509.PemBlock;
import dev.keyturn.pki.x509.PublicKeyInfo;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.interfaces.ECKey;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.RSAKeyGenParameterSpec;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Makes, reads and writes key pairs. New ones are P-256, which every version of both servers takes. */
public final class Keys {
    private Keys() {}

    public static KeyPair generate() {
        return generate("EC", new ECGenParameterSpec("secp256r1"));
    }

    /** Makes a key of the same kind, as far as both servers take that, since the old key's users may know no other. */
    public static KeyPair generateLike(PublicKeyInfo old) {
        return old.algorithm().equals("RSA")
                ? generate("RSA", new RSAKeyGenParameterSpec(strength(old), RSAKeyGenParameterSpec.F4))
                : generate("EC", new ECGenParameterSpec("secp" + strength(old) + "r1"));
    }

    /** Returns the size in bits of a key that is to follow this one. */
    public static int strength(PublicKeyInfo old) {
        return old.algorithm().equals("RSA")
                ? Math.max(2048, Math.min(4096, old.bits()))
                : old.bits() > 256 ? 384 : 256;
    }

    private static KeyPair generate(String algorithm, AlgorithmParameterSpec size) {
        try {
            // The provider is named, so that a key's file is written in the same way on every platform.
            KeyPairGenerator generator =
                    KeyPairGenerator.getInstance(algorithm, algorithm.equals("EC") ? "SunEC" : "SunRsaSign");
            generator.initialize(size);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime cannot make " + algorithm + " keys", e);
        }
    }

    /** Reads the first key of a file, which must be open. */
    public static KeyPair read(byte[] content, String source) {
        return CertifiedKey.firstKey(CertificateFile.read(content, source)).pair();
    }

    /** Writes the key as PKCS#8. */
    public static Secret pem(PrivateKey key) {
        return Secret.of(PemBlock.armour("PRIVATE KEY", key.getEncoded()));
    }

    /** Returns the SHA-256 of the SubjectPublicKeyInfo in hex, which is what curl pins. */
    public static String digest(PublicKey key) {
        return Der.sha256(key.getEncoded());
    }

    /** Returns what {@link PublicKeyInfo#id} is for a certificate of this key. */
    public static String id(PublicKey key) {
        return PublicKeyInfo.of(SubjectPublicKeyInfo.getInstance(key.getEncoded()))
                .id();
    }

    public static ContentSigner signer(PrivateKey key) {
        int curve =
                key instanceof ECKey ec ? ec.getParams().getCurve().getField().getFieldSize() : 0;
        String algorithm = switch (key.getAlgorithm()) {
            case "RSA" -> "SHA256withRSA";
            case "EC" -> "SHA" + (curve > 384 ? 512 : curve > 256 ? 384 : 256) + "withECDSA";
            default -> "Ed25519";
        };
        try {
            return new JcaContentSignerBuilder(algorithm).build(key);
        } catch (OperatorCreationException e) {
            throw new BadInputException(
                    "Keyturn cannot sign with this " + key.getAlgorithm() + " key",
                    "use an RSA, P-256, P-384, P-521 or Ed25519 key");
        }
    }
}
