package dev.keyturn.pki.file;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.PemBlock;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1GeneralizedTime;
import org.bouncycastle.asn1.ASN1InputStream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1UTCTime;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.jspecify.annotations.Nullable;

/** Tells certificates, keys and their containers apart by their structure, since labels and file names often lie. */
record DerReader(CertificateFile found, KeyDecryptor passwords) {
    private static final byte[] JKS = {(byte) 0xfe, (byte) 0xed, (byte) 0xfe, (byte) 0xed};
    private static final Pattern READ_LABELS =
            Pattern.compile(".*CERTIFICATE|PKCS ?#?(7|12).*|CMS|(RSA |EC |DSA |ENCRYPTED )?PRIVATE KEY");

    /**
     * Returns whether it is a key store, or a sequence that starts as those here do. A text may start with the same byte,
     * the digit 0.
     */
    static boolean recognises(byte[] content) {
        return isJks(content)
                || (content.length > 8
                        && content[0] == 0x30
                        && ((content[1] & 0xfc) == 0x80 || (content[2] == 2 && content[3] == 1)));
    }

    /** Reads one object after another. The place is null for the file itself, whose objects are placed by their offset. */
    void readAll(byte[] content, @Nullable String place) {
        if (isJks(content)) {
            new KeyStores(this, found, passwords, place == null ? found.source() : place).readJks(content);
            return;
        }
        // Whatever follows the last one, such as a line end that an editor added, is not a sequence.
        for (int at = 0; at < content.length && content[at] == 0x30; ) {
            String where = place != null ? place : "byte " + at + " of " + found.source();
            int length = readOne(content, at, where, "data");
            if (length == 0) {
                return;
            }
            at += length;
        }
    }

    void read(PemBlock block, String place) {
        if (!READ_LABELS.matcher(block.label()).matches()) {
            found.others().add(block.label());
            return;
        }
        String noun =
                block.label().endsWith("KEY") ? "key" : block.label().endsWith("CERTIFICATE") ? "certificate" : "block";
        try {
            byte[] der = block.der();
            Map.Entry<String, String> cipher = block.oldEncryption().orElse(null);
            if (cipher != null) {
                encryptedKey(
                        place, password -> KeyDecryptor.openOld(cipher.getKey(), cipher.getValue(), der, password));
            } else {
                // Only the first object: a TRUSTED CERTIFICATE has OpenSSL's trust settings after it.
                readOne(der, 0, place, noun);
            }
        } catch (IOException e) {
            damaged(noun, place, String.valueOf(e.getMessage()));
        }
    }

    void certificate(byte[] der, String place) {
        Cert.parse(der)
                .ifPresentOrElse(found.certificates()::add, () -> damaged("certificate", place, "it does not decode"));
    }

    void encryptedKey(String place, EncryptedPrivateKeyInfo key) {
        encryptedKey(
                place, password -> KeyDecryptor.open(key.getEncryptionAlgorithm(), key.getEncryptedData(), password));
    }

    void encryptedKey(String place, KeyDecryptor.Opening opening) {
        try {
            KeyDecryptor.Reading<FoundKey> reading =
                    plain -> new FoundKey(place, true, keyInfo(ASN1Sequence.getInstance(plain)));
            found.keys().add(passwords.open("the key at " + place, opening, reading));
        } catch (BadInputException e) {
            found.keys().add(new FoundKey(place, e));
        }
    }

    void damaged(String noun, String place, String why) {
        found.problems()
                .add(new BadInputException(
                        "the " + noun + " at " + place + " is damaged: " + why, "copy the file again from its origin"));
    }

    /** Returns its length, or 0 if that cannot be told. */
    private int readOne(byte[] content, int at, String place, String noun) {
        ByteArrayInputStream rest = new ByteArrayInputStream(content, at, content.length - at);
        int length = 0;
        try {
            ASN1Sequence object =
                    (ASN1Sequence) requireNonNull(new ASN1InputStream(rest, rest.available()).readObject());
            length = content.length - at - rest.available();
            classify(object, Arrays.copyOfRange(content, at, at + length), place, noun);
        } catch (IOException | RuntimeException e) {
            // The cause is dropped: a parser's message may quote key material.
            damaged(noun, place, length == 0 ? "it is cut short or does not decode" : "it does not decode");
        }
        return length;
    }

    private void classify(ASN1Sequence object, byte[] der, String place, String noun) throws IOException {
        ASN1Encodable first = object.getObjectAt(0);
        if (first.equals(PKCSObjectIdentifiers.signedData)) {
            new KeyStores(this, found, passwords, place).readPkcs7(object);
        } else if (first instanceof ASN1Integer version && version.hasValue(3)) {
            new KeyStores(this, found, passwords, place).readPkcs12(object);
        } else if (first instanceof ASN1Integer && object.size() > 2) {
            found.keys().add(new FoundKey(place, false, keyInfo(object)));
        } else if (object.size() == 2 && object.getObjectAt(1) instanceof ASN1OctetString) {
            encryptedKey(place, EncryptedPrivateKeyInfo.getInstance(object));
        } else if (noun.equals("data") && !isShapedLikeCertificate(object)) {
            found.others().add("DER");
        } else {
            certificate(der, place);
        }
    }

    /** A request and a revocation list have the same outside, and no pair of dates within. */
    private static boolean isShapedLikeCertificate(ASN1Sequence object) {
        return object.getObjectAt(0) instanceof ASN1Sequence signed
                && signed.size() >= 6
                && Stream.of(signed.toArray())
                        .noneMatch(part -> part instanceof ASN1UTCTime || part instanceof ASN1GeneralizedTime);
    }

    static PrivateKeyInfo keyInfo(ASN1Sequence key) throws IOException {
        ASN1Encodable second = key.getObjectAt(1);
        if (second instanceof ASN1OctetString) {
            ECPrivateKey sec1 = ECPrivateKey.getInstance(key);
            return new PrivateKeyInfo(
                    new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, sec1.getParametersObject()), sec1);
        }
        if (second instanceof ASN1Integer && key.size() == 6) {
            DERSequence group = new DERSequence(Arrays.copyOfRange(key.toArray(), 1, 4));
            return new PrivateKeyInfo(new AlgorithmIdentifier(X9ObjectIdentifiers.id_dsa, group), key.getObjectAt(5));
        }
        return second instanceof ASN1Integer
                ? new PrivateKeyInfo(
                        new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE),
                        RSAPrivateKey.getInstance(key))
                : PrivateKeyInfo.getInstance(key);
    }

    private static boolean isJks(byte[] content) {
        return content.length >= JKS.length && Arrays.equals(content, 0, JKS.length, JKS, 0, JKS.length);
    }
}
