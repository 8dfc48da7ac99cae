package dev.keyturn.pki.x509;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.operator.DefaultAlgorithmNameFinder;
import org.jspecify.annotations.Nullable;

/**
 * A certificate as it was found. It is read more leniently than the JDK or BouncyCastle would, so that one which they
 * refuse, such as one with an empty issuer, still shows its names and dates.
 */
public final class Cert {
    private static final Map<String, String> MORE_KEYWORDS = Map.of(
            "1.2.840.113549.1.9.1",
            "emailAddress",
            "2.5.4.5",
            "serialNumber",
            "2.5.4.15",
            "businessCategory",
            "2.5.4.17",
            "postalCode",
            "2.5.4.97",
            "organizationIdentifier");

    private final byte[] der;
    private final String sha256;
    private final int version;
    private final X500Principal subject;
    private final X500Principal issuer;
    private final String commonName;
    private final Instant notBefore;
    private final Instant notAfter;
    private final PublicKeyInfo key;
    private final String signature;
    private final CertExtensions extensions;
    private final CertConstraints limits;
    private final String unsupported;
    private @Nullable X509Certificate standard;
    private boolean decoded;
    private @Nullable PublicKey verifying;

    /** The fields of the part that is signed. */
    public record Fields(
            int version,
            BigInteger serial,
            X500Name issuer,
            ASN1Sequence validity,
            X500Name subject,
            SubjectPublicKeyInfo key,
            AlgorithmIdentifier signature,
            @Nullable ASN1Sequence extensions) {
        static Fields of(byte[] der) throws IOException {
            ASN1Sequence whole = ASN1Sequence.getInstance(ASN1Primitive.fromByteArray(der));
            ASN1BitString.getInstance(whole.getObjectAt(2));
            ASN1Sequence signed = ASN1Sequence.getInstance(whole.getObjectAt(0));
            int first = signed.getObjectAt(0) instanceof ASN1TaggedObject ? 1 : 0;
            int version = first == 0
                    ? 0
                    : ASN1Integer.getInstance((ASN1TaggedObject) signed.getObjectAt(0), true)
                            .intValueExact();
            return new Fields(
                    version + 1,
                    ASN1Integer.getInstance(signed.getObjectAt(first)).getValue(),
                    X500Name.getInstance(signed.getObjectAt(first + 2)),
                    ASN1Sequence.getInstance(signed.getObjectAt(first + 3)),
                    X500Name.getInstance(signed.getObjectAt(first + 4)),
                    SubjectPublicKeyInfo.getInstance(signed.getObjectAt(first + 5)),
                    AlgorithmIdentifier.getInstance(whole.getObjectAt(1)),
                    signed.getObjectAt(signed.size() - 1) instanceof ASN1TaggedObject last && last.hasContextTag(3)
                            ? ASN1Sequence.getInstance(last, true)
                            : null);
        }
    }

    @SuppressWarnings("JavaUtilDate") // BouncyCastle gives nothing else.
    private Cert(byte[] der) throws IOException {
        Fields fields = Fields.of(der);
        this.der = der;
        sha256 = Der.sha256(der);
        version = fields.version;
        subject = new X500Principal(fields.subject.getEncoded());
        issuer = fields.issuer.toASN1Primitive().equals(fields.subject.toASN1Primitive())
                ? subject
                : new X500Principal(fields.issuer.getEncoded());
        commonName = Der.commonName(fields.subject);
        notBefore = Time.getInstance(fields.validity.getObjectAt(0)).getDate().toInstant();
        notAfter = Time.getInstance(fields.validity.getObjectAt(1)).getDate().toInstant();
        key = PublicKeyInfo.of(fields.key);
        signature = new DefaultAlgorithmNameFinder().getAlgorithmName(fields.signature);
        extensions = CertExtensions.of(fields.extensions);
        limits = CertConstraints.of(fields);
        unsupported = GoCertificateRules.unsupported(key, isAuthority(), limits, fields);
    }

    /** Returns empty if the bytes are no certificate. They are not copied. */
    public static Optional<Cert> parse(byte[] der) {
        try {
            return Optional.of(new Cert(der));
        } catch (IOException | RuntimeException e) {
            // The parsers let all kinds of unchecked exceptions out on malformed input.
            return Optional.empty();
        }
    }

    public static Cert of(X509Certificate certificate) {
        return parse(Der.encoded(certificate))
                .orElseThrow(() -> new BadInputException(
                        "the certificate of " + certificate.getSubjectX500Principal() + " is malformed",
                        "issue it again"));
    }

    /** Returns a name as RFC 2253 writes it. */
    public static String text(X500Principal name) {
        return name.getName(X500Principal.RFC2253, MORE_KEYWORDS);
    }

    /** Returns its SHA-256, in lower-case hex without colons. */
    public String sha256() {
        return sha256;
    }

    public X500Principal subject() {
        return subject;
    }

    public X500Principal issuer() {
        return issuer;
    }

    /** Returns the empty text where it has none. */
    public String commonName() {
        return commonName;
    }

    /** Returns what people would call it. */
    public String name() {
        return Stream.of(List.of(commonName), extensions.dnsNames(), extensions.uris(), List.of(text(subject)))
                .flatMap(List::stream)
                .filter(each -> !each.isBlank())
                .findFirst()
                .orElse("(no name)");
    }

    public Instant notBefore() {
        return notBefore;
    }

    public Instant notAfter() {
        return notAfter;
    }

    public boolean isValidAt(Instant time) {
        return !time.isBefore(notBefore) && !time.isAfter(notAfter);
    }

    public PublicKeyInfo key() {
        return key;
    }

    /** Returns the algorithm's name, such as SHA256WITHECDSA. */
    public String signature() {
        return signature;
    }

    public CertExtensions extensions() {
        return extensions;
    }

    /** A root of version 1 has no extension to say so. */
    public boolean isAuthority() {
        return extensions.authority() || (version == 1 && isSelfIssued());
    }

    /** Goes by names and key identifiers, and does not check the signature. */
    public boolean isSelfIssued() {
        return subject.equals(issuer)
                && (extensions.issuerKeyId().isEmpty()
                        || extensions.keyId().isEmpty()
                        || extensions.issuerKeyId().equals(extensions.keyId()));
    }

    /** Returns whether both stand for one CA, as a root and its cross-signed copy do. */
    public boolean isTwinOf(Cert other) {
        return key.id().equals(other.key.id()) && subject.equals(other.subject);
    }

    /** Returns whether one of these stands for the same CA. */
    public boolean hasTwinIn(Collection<Cert> others) {
        return others.stream().anyMatch(this::isTwinOf);
    }

    /** Returns whether it is a CA whose key usage, if it has one, allows signing certificates. */
    public boolean maySign() {
        return isAuthority() && standard().isPresent() && limits().signsCertificates();
    }

    public boolean hasEmptyIssuer() {
        return issuer.getName().isEmpty();
    }

    /** Returns whether it is for this DNS name or IP address. A wildcard stands for one leftmost label. */
    public boolean names(String host) {
        if (HostNames.isAddress(host)) {
            return extensions.addresses().contains(HostNames.canonical(host));
        }
        String wanted = host.replaceFirst("\\.$", "");
        String wildcard = wanted.replaceFirst("^[^.]+(?=\\.)", "*");
        return extensions.dnsNames().stream()
                .anyMatch(name -> name.equalsIgnoreCase(wanted) || name.equalsIgnoreCase(wildcard));
    }

    /** Returns its DNS names and addresses in words. */
    public String hosts() {
        return hostNames().isEmpty() ? "no host at all" : PlainText.few(hostNames());
    }

    public List<String> hostNames() {
        return Stream.concat(extensions.dnsNames().stream(), extensions.addresses().stream())
                .toList();
    }

    public String base64() {
        return Base64.getEncoder().encodeToString(der);
    }

    public String pem() {
        return PemBlock.armour("CERTIFICATE", der);
    }

    /** Returns the form that TLS and PKIX code takes: the JDK's reading, or BouncyCastle's where the JDK refuses it. */
    public synchronized Optional<X509Certificate> standard() {
        if (!decoded) {
            standard = Der.decode(der).orElse(null);
            decoded = true;
        }
        return Optional.ofNullable(standard);
    }

    /** BouncyCastle knows more curves than BoringSSL, and so has the last word. The JDK remembers the result. */
    public boolean isSignedBy(Cert signer) {
        X509Certificate own = standard().orElse(null);
        X509Certificate signing = signer.standard().orElse(null);
        if (own == null || signing == null) {
            return false;
        }
        return (signer.key.algorithm().equals("EC")
                        && NativeEc.isAvailable()
                        && verifies(() -> own.verify(signing.getPublicKey())))
                || verifies(() -> own.verify(signer.verifyingKey(), BouncyCastle.PROVIDER.getName()));
    }

    private interface Verification {
        void run() throws GeneralSecurityException;
    }

    private static boolean verifies(Verification verification) {
        try {
            verification.run();
            return true;
        } catch (GeneralSecurityException | RuntimeException e) {
            return false;
        }
    }

    private synchronized PublicKey verifyingKey() {
        if (verifying == null) {
            verifying = IssuerKey.of(standard().orElseThrow().getPublicKey());
        }
        return verifying;
    }

    public int version() {
        return version;
    }

    public CertConstraints limits() {
        return limits;
    }

    /** Returns the result of {@link GoCertificateRules#unsupported}. */
    public String unsupported() {
        return unsupported;
    }

    public Fields fields() {
        try {
            return Fields.of(der);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Cert that && sha256.equals(that.sha256);
    }

    @Override
    public int hashCode() {
        return sha256.hashCode();
    }

    @Override
    public String toString() {
        return name();
    }
}
