package dev.keyturn.pki;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.Secret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1UTF8String;
import org.bouncycastle.asn1.BERTags;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;

/** Certificates in the form that TLS code takes. */
public final class Certificates {
    private Certificates() {}

    /** Every certificate of a file. A damaged block is an error here: a CA must not go missing silently. */
    public static List<X509Certificate> read(byte[] content, String source, List<Secret> passwords) {
        return usable(Contents.read(content, source, passwords).requireCertificates(), source);
    }

    public static List<X509Certificate> read(byte[] content, String source) {
        return read(content, source, List.of());
    }

    /** From a file, or from each file of a folder that has any. */
    public static List<X509Certificate> readAuthorities(Path path, List<Secret> passwords) {
        if (!Files.isDirectory(path)) {
            return read(InputFiles.read(path), path.toString(), passwords);
        }
        try (Stream<Path> files = Files.list(path)) {
            List<X509Certificate> found = files.filter(Files::isRegularFile)
                    .sorted()
                    .map(file -> Contents.read(InputFiles.read(file), file.toString(), passwords))
                    .filter(file ->
                            !file.certificates().isEmpty() || !file.problems().isEmpty())
                    .flatMap(file -> usable(file.requireCertificates(), file.source()).stream())
                    .toList();
            if (found.isEmpty()) {
                throw new BadInputException("no certificate was found in the folder " + path, "choose the CA's file");
            }
            return found;
        } catch (IOException e) {
            throw new BadInputException(
                    "cannot read " + path + ": " + InputFiles.reason(e), "check its permissions", e);
        }
    }

    public static List<X509Certificate> usable(List<Cert> certificates, String source) {
        return certificates.stream()
                .map(each -> each.standard()
                        .orElseThrow(() -> new BadInputException(
                                "the certificate of " + each.name() + " in " + source + " is malformed"
                                        + (each.hasEmptyIssuer() ? ": its issuer is empty" : ""),
                                "issue it again")))
                .toList();
    }

    public static List<X509Certificate> fromPem(String pem) {
        return pem.isBlank() ? List.of() : read(pem.getBytes(UTF_8), "the stored certificates");
    }

    public static String toPem(List<X509Certificate> certificates) {
        return certificates.stream()
                .map(each -> PemBlock.armour("CERTIFICATE", encoded(each)))
                .collect(joining());
    }

    /** What Keyturn itself wrote with {@link #join}. */
    public static List<Cert> split(String pem) {
        return pem.isBlank()
                ? List.of()
                : Contents.read(pem.getBytes(UTF_8), "the stored certificates", List.of())
                        .requireCertificates();
    }

    public static String join(Collection<Cert> certificates) {
        return certificates.stream().map(Cert::pem).collect(joining());
    }

    /** SHA-256, in lower-case hex without colons. */
    public static String fingerprint(X509Certificate certificate) {
        return sha256(encoded(certificate));
    }

    /** The common name, or the whole name where it has none. */
    public static String shortName(X500Principal name) {
        String common = commonName(X500Name.getInstance(name.getEncoded()));
        return common.isEmpty() ? Cert.text(name) : common;
    }

    static String commonName(X500Name name) {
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
                .or(() -> decode(der, () -> CertificateFactory.getInstance("X.509", Bouncy.PROVIDER)));
    }

    static byte[] encoded(X509Certificate certificate) {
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
