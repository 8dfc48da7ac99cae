package dev.keyturn.pki.x509;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1UTF8String;
import org.bouncycastle.asn1.BERTags;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;

/** Converts between DER bytes and the certificates, names and digests of the JDK and BouncyCastle. */
public final class Der {
    private Der() {}

    /** Returns the common name, or the whole name where it has none. */
    public static String shortName(X500Principal name) {
        String common = commonName(X500Name.getInstance(name.getEncoded()));
        return common.isEmpty() ? Cert.text(name) : common;
    }

    public static String commonName(X500Name name) {
        return Stream.of(name.getRDNs(BCStyle.CN))
                .flatMap(part -> Stream.of(part.getTypesAndValues()))
                .filter(each -> each.getType().equals(BCStyle.CN))
                .reduce((first, second) -> second)
                .map(each -> each.getValue() instanceof ASN1UTF8String text
                        ? leniently(text)
                        : each.getValue().toString())
                .orElse("");
    }

    /** BouncyCastle throws on bytes that are no UTF-8. With another tag the same bytes can be had as they are. */
    private static String leniently(ASN1UTF8String text) {
        try {
            byte[] encoded = text.getEncoded();
            encoded[0] = BERTags.OCTET_STRING;
            return new String(ASN1OctetString.getInstance(encoded).getOctets(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String sha256(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static Optional<X509Certificate> decode(byte[] der) {
        return decode(der, () -> CertificateFactory.getInstance("X.509"))
                .or(() -> decode(der, () -> CertificateFactory.getInstance("X.509", BouncyCastle.PROVIDER)));
    }

    public static byte[] encoded(X509Certificate certificate) {
        try {
            return certificate.getEncoded();
        } catch (CertificateEncodingException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Optional<X509Certificate> decode(byte[] der, Callable<CertificateFactory> factory) {
        try {
            return Optional.ofNullable(
                    (X509Certificate) factory.call().generateCertificate(new ByteArrayInputStream(der)));
        } catch (Exception e) {
            // Both parsers let unchecked exceptions out on some malformed input.
            return Optional.empty();
        }
    }
}
