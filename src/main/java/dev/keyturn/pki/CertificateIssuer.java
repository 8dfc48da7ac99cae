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

/** A P-256 certificate authority that lives in memory. */
public final class CertificateIssuer {
    private final KeyPair keys = newKeys();
    private final X500Name name;
    private final X509Certificate certificate;

    public CertificateIssuer(String commonName, Instant notBefore, Instant notAfter) {
        name = new X500Name("CN=" + commonName);
        certificate = sign(name, keys.getPublic(), notBefore, notAfter, List.of());
    }

    public X509Certificate certificate() {
        return certificate;
    }

    /** A leaf with a new key. Each name is a DNS name, an IP address or a URI. */
    public Identity issue(String commonName, List<String> names, Instant notBefore, Instant notAfter) {
        KeyPair leafKeys = newKeys();
        X509Certificate leaf = sign(new X500Name("CN=" + commonName), leafKeys.getPublic(), notBefore, notAfter, names);
        return new Identity(Certificates.toPem(List.of(leaf)), PrivateKeys.toPem(leafKeys.getPrivate()));
    }

    @SuppressWarnings("JavaUtilDate") // BouncyCastle's builder takes nothing else.
    private X509Certificate sign(
            X500Name subject, PublicKey key, Instant notBefore, Instant notAfter, List<String> names) {
        boolean authority = key.equals(keys.getPublic());
        try {
            JcaX509ExtensionUtils identifiers = new JcaX509ExtensionUtils();
            JcaX509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                    name,
                    new BigInteger(127, new SecureRandom()),
                    Date.from(notBefore),
                    Date.from(notAfter),
                    subject,
                    key);
            builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(authority))
                    .addExtension(
                            Extension.keyUsage,
                            true,
                            new KeyUsage(authority ? KeyUsage.keyCertSign : KeyUsage.digitalSignature))
                    .addExtension(Extension.subjectKeyIdentifier, false, identifiers.createSubjectKeyIdentifier(key))
                    .addExtension(
                            Extension.authorityKeyIdentifier,
                            false,
                            identifiers.createAuthorityKeyIdentifier(keys.getPublic()));
            if (!names.isEmpty()) {
                GeneralName[] general =
                        names.stream().map(CertificateIssuer::generalName).toArray(GeneralName[]::new);
                builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(general));
            }
            return Certificates.decode(
                    builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()))
                            .getEncoded());
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new IllegalStateException("cannot sign a certificate for " + subject, e);
        }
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
