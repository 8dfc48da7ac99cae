package dev.keyturn.pki.issue;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.x509.CertExtensions;
import dev.keyturn.pki.x509.PemBlock;
import dev.keyturn.pki.x509.PublicKeyInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DERSet;
import org.bouncycastle.asn1.pkcs.Attribute;
import org.bouncycastle.asn1.pkcs.CertificationRequest;
import org.bouncycastle.asn1.pkcs.CertificationRequestInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.IETFUtils;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.operator.DefaultSignatureAlgorithmIdentifierFinder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentVerifierProviderBuilder;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;

/** A PKCS#10 request whose signature has shown that its maker has the key. */
public final class CertificateRequest {
    private static final int LARGEST = 32 * 1024;
    private static final ASN1ObjectIdentifier EXTENSIONS = PKCSObjectIdentifiers.pkcs_9_at_extensionRequest;
    /** Any other extension that is asked for must be the profile's own. */
    private static final Set<ASN1ObjectIdentifier> FREE =
            Set.of(Extension.subjectAlternativeName, Extension.subjectKeyIdentifier);

    private static final Set<ASN1Encodable> CURVES =
            Set.of(SECObjectIdentifiers.secp256r1, SECObjectIdentifiers.secp384r1);

    private final PKCS10CertificationRequest request;
    private final String pem;
    private final PublicKey key;

    private CertificateRequest(PKCS10CertificationRequest request, PublicKey key) throws IOException {
        this.request = request;
        this.pem =
                PemBlock.armour("CERTIFICATE REQUEST", request.toASN1Structure().getEncoded(ASN1Encoding.DER));
        this.key = key;
    }

    public static CertificateRequest of(KeyPair keys, CertificateProfile profile) {
        try {
            PublicKey key = keys.getPublic();
            PKCS10CertificationRequest request = new JcaPKCS10CertificationRequestBuilder(profile.subject(), key)
                    .addAttribute(EXTENSIONS, profile.extensions(key))
                    .build(Keys.signer(keys.getPrivate()));
            return new CertificateRequest(request, key);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Makes a request for a key that is elsewhere. The signature is checked, and so shows that the key is the one that was
     * told.
     *
     * @param signing signs the SHA-256 of some bytes, as {@code openssl dgst -sign} does
     */
    public static CertificateRequest signedBy(
            String publicPem, UnaryOperator<byte[]> signing, CertificateProfile profile, String source) {
        try {
            SubjectPublicKeyInfo info = SubjectPublicKeyInfo.getInstance(
                    PemBlock.all(publicPem).get(0).der());
            PublicKey key = decode(info);
            DERSet asked = new DERSet(new Attribute(EXTENSIONS, new DERSet(profile.extensions(key))));
            CertificationRequestInfo body = new CertificationRequestInfo(profile.subject(), info, asked);
            AlgorithmIdentifier algorithm = new DefaultSignatureAlgorithmIdentifierFinder()
                    .find(key.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA");
            DERBitString signature = new DERBitString(signing.apply(body.getEncoded(ASN1Encoding.DER)));
            return read(new CertificationRequest(body, algorithm, signature).getEncoded(ASN1Encoding.DER), source);
        } catch (IOException | GeneralSecurityException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw new BadInputException(source + " has a key that cannot be read", "check the openssl there");
        }
    }

    /** Reads a request in PEM or DER. The key must be of a kind that both servers take. */
    public static CertificateRequest read(byte[] content, String source) {
        try {
            PKCS10CertificationRequest request = new PKCS10CertificationRequest(der(content, source));
            SubjectPublicKeyInfo info = request.getSubjectPublicKeyInfo();
            PublicKeyInfo part = PublicKeyInfo.of(info);
            if (part.algorithm().equals("EC")
                    ? !CURVES.contains(info.getAlgorithm().getParameters())
                    : !info.getAlgorithm().getAlgorithm().equals(PKCSObjectIdentifiers.rsaEncryption)
                            || part.isWeak()
                            || part.bits() > 8192) {
                throw new BadInputException(
                        source + " is for a key of the kind " + part,
                        "make a P-256 or P-384 key, or an RSA key of 2048 to 8192 bits");
            }
            PublicKey key = decode(info);
            if (!request.isSignatureValid(new JcaContentVerifierProviderBuilder().build(key))) {
                throw new BadInputException(source + " is not signed by its own key", "make the request again");
            }
            return new CertificateRequest(request, key);
        } catch (BadInputException e) {
            throw e;
        } catch (IOException
                | GeneralSecurityException
                | OperatorCreationException
                | PKCSException
                | RuntimeException e) {
            throw new BadInputException(
                    source + " is not a certificate request, or is damaged",
                    "give the file that 'openssl req -new' wrote");
        }
    }

    private static PublicKey decode(SubjectPublicKeyInfo info) throws IOException, GeneralSecurityException {
        KeyFactory factory = KeyFactory.getInstance(PublicKeyInfo.of(info).algorithm());
        return factory.generatePublic(new X509EncodedKeySpec(info.getEncoded()));
    }

    private static byte[] der(byte[] content, String source) throws IOException {
        if (content.length > LARGEST) {
            throw new IOException("too large");
        }
        List<PemBlock> blocks = PemBlock.all(InputFiles.text(content));
        List<PemBlock> requests = blocks.stream()
                .filter(block -> block.label().endsWith("CERTIFICATE REQUEST"))
                .toList();
        if (!blocks.isEmpty()
                && requests.stream().map(PemBlock::body).distinct().count() != 1) {
            String found =
                    requests.isEmpty() ? "a " + blocks.get(0).label() + " block and no request" : "several requests";
            throw new BadInputException(source + " holds " + found, "give a file with one CERTIFICATE REQUEST");
        }
        return blocks.isEmpty() ? content : requests.get(0).der();
    }

    public PublicKey key() {
        return key;
    }

    public String keyId() {
        return Keys.id(key);
    }

    public String pem() {
        return pem;
    }

    /** Returns what it asks for beyond the profile. That matters only to a signer that copies from the request. */
    public Optional<String> excessOver(CertificateProfile profile) {
        try {
            ASN1Sequence asked = ASN1Sequence.getInstance(request.getRequestedExtensions());
            Extensions own = profile.extensions(key);
            for (Extension each : CertExtensions.each(asked)) {
                ASN1Encodable allowed = own.getExtensionParsedValue(each.getExtnId());
                if (!FREE.contains(each.getExtnId())
                        && (allowed == null
                                || !each.getParsedValue().toASN1Primitive().equals(allowed))) {
                    return Optional.of("it asks for the extension " + each.getExtnId() + " with a value of its own");
                }
            }
            List<RDN> parts = List.of(profile.subject().getRDNs());
            return profile.excess(request.getSubject(), CertExtensions.names(asked))
                    .or(() -> Stream.of(request.getSubject().getRDNs())
                            .filter(part -> parts.stream().noneMatch(each -> IETFUtils.rDNAreEqual(each, part)))
                            .findFirst()
                            .map(part -> "its subject has " + new X500Name(new RDN[] {part}) + " too"));
        } catch (IOException | RuntimeException e) {
            return Optional.of("its extensions are malformed");
        }
    }
}
