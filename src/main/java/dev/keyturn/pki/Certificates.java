package dev.keyturn.pki;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.InputFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;

/** Reads and writes X.509 certificates, and tells their names. */
public final class Certificates {
    private static final int DNS_NAME = 2;
    private static final int URI_NAME = 6;
    private static final int IP_ADDRESS = 7;

    private Certificates() {}

    /** Every certificate of a PEM or DER file. A damaged block is an error: a CA must not go missing silently. */
    public static List<X509Certificate> read(byte[] content, String source) {
        List<PemBlock> blocks = PemBlock.all(InputFiles.text(content));
        List<X509Certificate> found = new ArrayList<>();
        for (PemBlock block : blocks) {
            if (block.label().endsWith("CERTIFICATE")) {
                try {
                    found.add(decode(block.der()));
                } catch (IOException | CertificateException e) {
                    String why = e instanceof IOException ? e.getMessage() : "it does not decode";
                    throw new BadInputException(
                            "the certificate at line " + block.line() + " of " + source + " is damaged: " + why,
                            "copy the file again from its origin",
                            e);
                }
            }
        }
        if (!found.isEmpty()) {
            return found;
        }
        if (!blocks.isEmpty()) {
            throw new BadInputException(
                    source + " holds a " + blocks.get(0).label() + " block and no certificate",
                    "choose a file with a BEGIN CERTIFICATE block");
        }
        try {
            return List.of(decode(content));
        } catch (CertificateException e) {
            throw new BadInputException(
                    "no certificate was found in " + source, "choose a PEM or DER certificate file", e);
        }
    }

    public static List<X509Certificate> fromPem(String pem) {
        return pem.isBlank() ? List.of() : read(pem.getBytes(UTF_8), "the stored certificates");
    }

    public static String toPem(List<X509Certificate> certificates) {
        return certificates.stream()
                .map(each -> PemBlock.armour("CERTIFICATE", encoded(each)))
                .collect(joining());
    }

    /** SHA-256, in lower-case hex without colons. */
    public static String fingerprint(X509Certificate certificate) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(encoded(certificate)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The common name, or the whole name where it has none. */
    public static String shortName(X500Principal name) {
        return Stream.of(X500Name.getInstance(name.getEncoded()).getRDNs(BCStyle.CN))
                .findFirst()
                .map(part -> part.getFirst().getValue().toString())
                .orElse(name.toString());
    }

    public static List<String> dnsNames(X509Certificate certificate) {
        return alternativeNames(certificate, DNS_NAME);
    }

    public static List<String> ipAddresses(X509Certificate certificate) {
        return alternativeNames(certificate, IP_ADDRESS);
    }

    public static List<String> uris(X509Certificate certificate) {
        return alternativeNames(certificate, URI_NAME);
    }

    private static List<String> alternativeNames(X509Certificate certificate, int type) {
        try {
            Collection<List<?>> names = certificate.getSubjectAlternativeNames();
            return names == null
                    ? List.of()
                    : names.stream()
                            .filter(name -> name.get(0) instanceof Integer tag && tag == type)
                            .map(name -> String.valueOf(name.get(1)))
                            .toList();
        } catch (CertificateParsingException e) {
            return List.of();
        }
    }

    static X509Certificate decode(byte[] der) throws CertificateException {
        try {
            return (X509Certificate)
                    CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der));
        } catch (RuntimeException e) {
            // The JDK's parser lets unchecked exceptions out on some malformed input.
            throw new CertificateException(e);
        }
    }

    private static byte[] encoded(X509Certificate certificate) {
        try {
            return certificate.getEncoded();
        } catch (CertificateEncodingException e) {
            throw new IllegalStateException(e);
        }
    }
}
