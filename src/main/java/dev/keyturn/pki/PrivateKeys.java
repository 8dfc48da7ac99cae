package dev.keyturn.pki;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.Secret;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/** Reads private keys in PKCS#1, SEC1 (which {@code consul tls} writes) and PKCS#8. */
public final class PrivateKeys {
    private PrivateKeys() {}

    public static PrivateKey read(byte[] content, String source) {
        PemBlock block = PemBlock.all(InputFiles.text(content)).stream()
                .filter(each -> each.label().endsWith("PRIVATE KEY"))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "no private key was found in " + source, "choose a PEM file with a PRIVATE KEY block"));
        if (block.isEncrypted()) {
            throw new BadInputException(
                    "the key in " + source + " is encrypted",
                    "decrypt it with 'openssl pkey'; Keyturn keeps its copy in the encrypted preferences");
        }
        try (PEMParser parser = new PEMParser(new StringReader(PemBlock.armour(block.label(), block.der())))) {
            Object parsed = parser.readObject();
            PrivateKeyInfo info =
                    parsed instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : (PrivateKeyInfo) parsed;
            return new JcaPEMKeyConverter()
                    .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
                    .getPrivateKey(info);
        } catch (IOException | RuntimeException e) {
            // The cause is dropped: a parser's message may quote key material.
            throw new BadInputException(
                    "the key at line " + block.line() + " of " + source + " is damaged or of an unknown kind",
                    "use an RSA, EC or Ed25519 key in PKCS#1, SEC1 or PKCS#8 form");
        }
    }

    public static Secret toPem(PrivateKey key) {
        return Secret.of(PemBlock.armour("PRIVATE KEY", key.getEncoded()));
    }

    /** Whether the certificate verifies a signature that the key makes. */
    public static boolean belongsTo(PrivateKey key, X509Certificate certificate) {
        String algorithm = switch (key.getAlgorithm()) {
            case "RSA" -> "SHA256withRSA";
            case "EC" -> "SHA256withECDSA";
            default -> key.getAlgorithm();
        };
        try {
            byte[] sample = certificate.getEncoded();
            Signature signer = Signature.getInstance(algorithm);
            signer.initSign(key);
            signer.update(sample);
            Signature verifier = Signature.getInstance(algorithm);
            verifier.initVerify(certificate.getPublicKey());
            verifier.update(sample);
            return verifier.verify(signer.sign());
        } catch (GeneralSecurityException e) {
            return false;
        }
    }
}
