package dev.keyturn.pki;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.jspecify.annotations.Nullable;

/** A P-256 certificate authority that lives in memory. */
public final class CertificateIssuer {
    private final KeyPair keys = newKeys();
    private final X500Name name;
    private final X509Certificate certificate;

    /** A root. */
    public CertificateIssuer(String commonName, Instant notBefore, Instant notAfter) {
        this(commonName, notBefore, notAfter, null);
    }

    private CertificateIssuer(
            String commonName, Instant notBefore, Instant notAfter, @Nullable CertificateIssuer parent) {
        name = named(commonName);
        certificate = sign(
                parent == null ? name : parent.name,
                parent == null ? keys : parent.keys,
                new Subject(name, keys.getPublic(), true, List.of()),
                notBefore,
                notAfter);
    }

    private record Subject(X500Name name, PublicKey key, boolean authority, List<String> names) {}

    public X509Certificate certificate() {
        return certificate;
    }

    public CertificateIssuer intermediate(String commonName, Instant notBefore, Instant notAfter) {
        return new CertificateIssuer(commonName, notBefore, notAfter, this);
    }

    /** Another CA's name and key, signed by this one. */
    public X509Certificate crossSign(CertificateIssuer other, Instant notBefore, Instant notAfter) {
        return sign(name, keys, new Subject(other.name, other.keys.getPublic(), true, List.of()), notBefore, notAfter);
    }

    /** A leaf with a new key. Each name is a DNS name, an IP address or a URI. */
    public Identity issue(String commonName, List<String> names, Instant notBefore, Instant notAfter) {
        KeyPair leafKeys = newKeys();
        return Identity.of(
                List.of(sign(
                        name,
                        keys,
                        new Subject(named(commonName), leafKeys.getPublic(), false, names),
                        notBefore,
                        notAfter)),
                leafKeys.getPrivate());
    }

    @SuppressWarnings("JavaUtilDate") // BouncyCastle's builder takes nothing else.
    private static X509Certificate sign(
            X500Name issuer, KeyPair keys, Subject subject, Instant notBefore, Instant notAfter) {
        try {
            JcaX509ExtensionUtils identifiers = new JcaX509ExtensionUtils();
            JcaX509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                    issuer,
                    new BigInteger(127, new SecureRandom()),
                    Date.from(notBefore),
                    Date.from(notAfter),
                    subject.name,
                    subject.key);
            builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(subject.authority))
                    .addExtension(
                            Extension.keyUsage,
                            true,
                            new KeyUsage(subject.authority ? KeyUsage.keyCertSign : KeyUsage.digitalSignature))
                    .addExtension(
                            Extension.subjectKeyIdentifier, false, identifiers.createSubjectKeyIdentifier(subject.key))
                    .addExtension(
                            Extension.authorityKeyIdentifier,
                            false,
                            identifiers.createAuthorityKeyIdentifier(keys.getPublic()));
            if (!subject.names.isEmpty()) {
                builder.addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(subject.names.stream()
                                .map(CertificateIssuer::generalName)
                                .toArray(GeneralName[]::new)));
            }
            return Certificates.decode(
                            builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()))
                                    .getEncoded())
                    .orElseThrow();
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new IllegalStateException("cannot sign a certificate for " + subject.name, e);
        }
    }

    private static X500Name named(String commonName) {
        return new X500NameBuilder().addRDN(BCStyle.CN, commonName).build();
    }

    private static GeneralName generalName(String name) {
        if (IPAddress.isValid(name)) {
            return new GeneralName(GeneralName.iPAddress, name);
        }
        return new GeneralName(
                name.contains("://") ? GeneralName.uniformResourceIdentifier : GeneralName.dNSName, name);
    }

    private static KeyPair newKeys() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime cannot make EC keys", e);
        }
    }
}
