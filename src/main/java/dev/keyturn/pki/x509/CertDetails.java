package dev.keyturn.pki.x509;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.AuthorityInformationAccess;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.PolicyInformation;
import org.jspecify.annotations.Nullable;

/** Puts every field and extension of a certificate into words. */
public final class CertDetails {
    private static final List<String> KEY_USAGES = List.of(
            "digitalSignature",
            "nonRepudiation",
            "keyEncipherment",
            "dataEncipherment",
            "keyAgreement",
            "keyCertSign",
            "cRLSign",
            "encipherOnly",
            "decipherOnly");

    private static final Map<ASN1ObjectIdentifier, Reading> READINGS = Map.of(
            Extension.basicConstraints, new Reading("Basic constraints", CertDetails::constraints),
            Extension.keyUsage, new Reading("Key usage", CertDetails::usages),
            Extension.extendedKeyUsage, new Reading("Extended key usage", CertDetails::purposes),
            Extension.subjectAlternativeName, new Reading("Alternative names", CertDetails::names),
            Extension.subjectKeyIdentifier, new Reading("Key identifier", CertExtensions::keyId),
            Extension.authorityKeyIdentifier, new Reading("Issuer's key identifier", CertExtensions::issuerKeyId),
            Extension.nameConstraints, new Reading("Name constraints", CertDetails::nameConstraints),
            Extension.certificatePolicies, new Reading("Policies", CertDetails::policies),
            Extension.authorityInfoAccess, new Reading("Issuer information", CertDetails::issuerAccess),
            Extension.cRLDistributionPoints, new Reading("Revocation lists", CertDetails::revocationLists));

    private record Reading(String label, Function<ASN1Encodable, String> words) {}

    private CertDetails() {}

    /** Returns the details by label, in a fixed order. An extension that is unknown or malformed is given in hex. */
    public static Map<String, String> of(Cert cert) {
        Cert.Fields fields = cert.fields();
        Map<String, String> details = new LinkedHashMap<>();
        details.put("Subject", Cert.text(cert.subject()));
        details.put("Issuer", Cert.text(cert.issuer()));
        details.put("Not before", PlainText.time(cert.notBefore()));
        details.put("Not after", PlainText.time(cert.notAfter()));
        details.put("Serial", fields.serial().toString(16));
        details.put("Version", Integer.toString(fields.version()));
        details.put("Key", cert.key().toString());
        details.put("Signature", cert.signature().replace("WITH", " with "));
        details.put("SHA-256", cert.sha256());
        for (Extension extension : CertExtensions.each(fields.extensions())) {
            Optional<Reading> reading = Optional.ofNullable(READINGS.get(extension.getExtnId()));
            String words = reading.flatMap(each -> CertExtensions.read(extension, each.words))
                    .orElseGet(() -> PlainText.shorten(
                            HexFormat.of().formatHex(extension.getExtnValue().getOctets()), 400));
            details.merge(
                    reading.map(Reading::label).orElse(extension.getExtnId().getId()),
                    words + (extension.isCritical() ? " (critical)" : ""),
                    (first, second) -> first + "; " + second);
        }
        return details;
    }

    private static String constraints(ASN1Encodable value) {
        BasicConstraints constraints = BasicConstraints.getInstance(value);
        return !constraints.isCA()
                ? "not a CA"
                : constraints.getPathLenConstraint() == null
                        ? "CA"
                        : "CA, path length " + constraints.getPathLenConstraint();
    }

    private static String usages(ASN1Encodable value) {
        byte[] bits = ASN1BitString.getInstance(value).getBytes();
        return IntStream.range(0, Math.min(KEY_USAGES.size(), 8 * bits.length))
                .filter(bit -> (bits[bit / 8] & (0x80 >> (bit % 8))) != 0)
                .mapToObj(KEY_USAGES::get)
                .collect(joining(", "));
    }

    private static String nameConstraints(ASN1Encodable value) {
        NameConstraints constraints = NameConstraints.getInstance(value);
        BiFunction<String, GeneralSubtree @Nullable [], Stream<String>> part = (word, trees) -> trees == null
                ? Stream.of()
                : Stream.of(word + list(trees, each -> CertExtensions.text(each.getBase())));
        return Stream.concat(
                        part.apply("only ", constraints.getPermittedSubtrees()),
                        part.apply("not ", constraints.getExcludedSubtrees()))
                .collect(joining("; "));
    }

    private static String purposes(ASN1Encodable value) {
        return list(ExtendedKeyUsage.getInstance(value).getUsages(), each -> known(each.getId()));
    }

    private static String names(ASN1Encodable value) {
        return list(GeneralNames.getInstance(value).getNames(), CertExtensions::text);
    }

    private static String policies(ASN1Encodable value) {
        PolicyInformation[] all = CertificatePolicies.getInstance(value).getPolicyInformation();
        return list(all, each -> each.getPolicyIdentifier().getId());
    }

    private static String issuerAccess(ASN1Encodable value) {
        return list(
                AuthorityInformationAccess.getInstance(value).getAccessDescriptions(),
                each -> known(each.getAccessMethod().getId()) + " at " + CertExtensions.text(each.getAccessLocation()));
    }

    private static String revocationLists(ASN1Encodable value) {
        DistributionPoint[] points = CRLDistPoint.getInstance(value).getDistributionPoints();
        return list(points, each -> names(each.getDistributionPoint().getName()));
    }

    private static String known(String id) {
        return switch (id) {
            case "1.3.6.1.5.5.7.3.1" -> "serverAuth";
            case "1.3.6.1.5.5.7.3.2" -> "clientAuth";
            case "1.3.6.1.5.5.7.3.3" -> "codeSigning";
            case "1.3.6.1.5.5.7.3.4" -> "emailProtection";
            case "1.3.6.1.5.5.7.3.8" -> "timeStamping";
            case "1.3.6.1.5.5.7.3.9" -> "OCSPSigning";
            case "2.5.29.37.0" -> "any";
            case "1.3.6.1.5.5.7.48.1" -> "OCSP";
            case "1.3.6.1.5.5.7.48.2" -> "issuer";
            default -> id;
        };
    }

    private static <T> String list(T[] items, Function<T, String> words) {
        return Stream.of(items).map(words).collect(joining(", "));
    }
}
