package dev.keyturn.pki.x509;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.DSAParameter;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.RSAKeyParameters;
import org.bouncycastle.crypto.params.RSAPrivateCrtKeyParameters;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.bouncycastle.crypto.util.SubjectPublicKeyInfoFactory;

/**
 * A public key, as far as it has to be told and compared.
 *
 * @param bits 0 where the algorithm fixes the size
 * @param id equal for equal keys
 */
public record PublicKeyInfo(String algorithm, int bits, String id) {
    static final Map<ASN1ObjectIdentifier, Integer> USUAL_CURVES = Map.of(
            SECObjectIdentifiers.secp256r1,
            256,
            SECObjectIdentifiers.secp384r1,
            384,
            SECObjectIdentifiers.secp521r1,
            521);
    private static final Map<String, String> EDWARDS_NAMES = Map.of("1.3.101.112", "Ed25519", "1.3.101.113", "Ed448");

    public static PublicKeyInfo of(SubjectPublicKeyInfo info) {
        ASN1ObjectIdentifier kind = info.getAlgorithm().getAlgorithm();
        ASN1Encodable parameters = info.getAlgorithm().getParameters();
        byte[] key = info.getPublicKeyData().getBytes();
        if (kind.equals(X9ObjectIdentifiers.id_ecPublicKey)) {
            // A point may be written with or without its second coordinate.
            int size = key[0] == 4 ? key.length / 2 : key.length - 1;
            int bits = parameters instanceof ASN1ObjectIdentifier curve
                    ? USUAL_CURVES.getOrDefault(curve, 8 * size)
                    : 8 * size;
            return new PublicKeyInfo("EC", bits, Der.sha256(Arrays.copyOfRange(key, 1, 1 + size)));
        }
        String id = Der.sha256(key);
        if (kind.equals(PKCSObjectIdentifiers.rsaEncryption) || kind.equals(PKCSObjectIdentifiers.id_RSASSA_PSS)) {
            ASN1Integer modulus =
                    ASN1Integer.getInstance(ASN1Sequence.getInstance(key).getObjectAt(0));
            return new PublicKeyInfo("RSA", modulus.getPositiveValue().bitLength(), id);
        }
        if (kind.equals(X9ObjectIdentifiers.id_dsa)) {
            int bits = parameters instanceof ASN1Sequence
                    ? DSAParameter.getInstance(parameters).getP().bitLength()
                    : 0;
            return new PublicKeyInfo("DSA", bits, id);
        }
        return new PublicKeyInfo(EDWARDS_NAMES.getOrDefault(kind.getId(), kind.getId()), 0, id);
    }

    /** Reads a PEM block as {@code openssl pkey -pubout} writes it. Returns empty if there is none, or it is malformed. */
    public static Optional<PublicKeyInfo> fromPem(String text) {
        try {
            byte[] der = PemBlock.all(text).get(0).der();
            return Optional.of(of(SubjectPublicKeyInfo.getInstance(der)));
        } catch (IOException | RuntimeException e) {
            return Optional.empty();
        }
    }

    /** Returns empty for a kind of key whose public half BouncyCastle cannot work out. */
    public static Optional<SubjectPublicKeyInfo> half(PrivateKeyInfo info) throws IOException {
        AsymmetricKeyParameter key = PrivateKeyFactory.createKey(info);
        AsymmetricKeyParameter half;
        if (key instanceof RSAPrivateCrtKeyParameters rsa) {
            half = new RSAKeyParameters(false, rsa.getModulus(), rsa.getPublicExponent());
        } else if (key instanceof ECPrivateKeyParameters ec) {
            half = new ECPublicKeyParameters(ec.getParameters().getG().multiply(ec.getD()), ec.getParameters());
        } else if (key instanceof Ed25519PrivateKeyParameters edwards) {
            half = edwards.generatePublicKey();
        } else {
            return Optional.empty();
        }
        return Optional.of(SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(half));
    }

    public boolean isWeak() {
        return bits > 0 && bits < (algorithm.equals("EC") ? 224 : 2048);
    }

    @Override
    public String toString() {
        return bits == 0 ? algorithm : algorithm + " " + bits;
    }
}
