package dev.keyturn.pki.issue;

import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.CertExtensions;
import java.io.IOException;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.bc.BcX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;

/**
 * A name with its key, which signs certificates. It checks nothing.
 *
 * @param keyId in hex; empty for a CA that has none, as CockroachDB's own
 */
public record CertificateSigner(X500Name name, PrivateKey key, String keyId) {
    private static final SecureRandom RANDOM = new SecureRandom();

    public static CertificateSigner of(Cert certificate, PrivateKey key) {
        return new CertificateSigner(
                certificate.fields().subject(), key, certificate.extensions().keyId());
    }

    /** Returns the signer for a certificate that signs itself. */
    public static CertificateSigner of(String commonName, KeyPair keys) {
        return new CertificateSigner(
                named(commonName),
                keys.getPrivate(),
                HexFormat.of().formatHex(identifier(keys.getPublic()).getKeyIdentifier()));
    }

    /** Makes a certificate that only carries a new key, for a peer that knows the key by other means. */
    public static CertifiedKey selfSigned(String commonName, Instant now) {
        KeyPair keys = Keys.generate();
        Cert leaf = of(commonName, keys)
                .leaf(
                        new CertificateProfile(commonName, "", List.of(), true, true),
                        keys.getPublic(),
                        now.minus(Duration.ofDays(1)),
                        now.plus(Duration.ofDays(36_500)));
        return new CertifiedKey(leaf.pem(), Keys.pem(keys.getPrivate()));
    }

    public Cert authority(String commonName, PublicKey subject, Instant notBefore, Instant notAfter) {
        return authority(named(commonName), subject, notBefore, notAfter);
    }

    /**
     * Signs its own root again with another end, and changes nothing else. The serial number stays too, since a certificate may
     * name its issuer by that.
     */
    @SuppressWarnings("JavaUtilDate") // BouncyCastle's builder takes nothing else.
    public Cert renew(Cert root, Instant notAfter) {
        Cert.Fields fields = root.fields();
        X509v3CertificateBuilder builder = new X509v3CertificateBuilder(
                name, fields.serial(), Date.from(root.notBefore()), Date.from(notAfter), name, fields.key());
        try {
            if (fields.extensions() == null) {
                // A root of version 1 has none, and one of version 3 must say that it is a CA.
                builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(true));
            } else {
                for (Extension each : CertExtensions.each(fields.extensions())) {
                    builder.addExtension(each);
                }
            }
            return Cert.parse(builder.build(Keys.signer(key)).getEncoded()).orElseThrow();
        } catch (IOException e) {
            throw new IllegalStateException("cannot sign a certificate for " + name, e);
        }
    }
    /** Signs a copy of another root, through which whoever trusts this one accepts that one's leaves. */
    public Cert crossSign(Cert root, Instant notBefore, Instant notAfter) {
        return authority(root.fields().subject(), root.standard().orElseThrow().getPublicKey(), notBefore, notAfter);
    }

    private Cert authority(X500Name named, PublicKey subject, Instant notBefore, Instant notAfter) {
        KeyUsage usage = new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign | KeyUsage.digitalSignature);
        Encoding extensions = () -> new Extensions(new Extension[] {
            Extension.create(Extension.basicConstraints, true, new BasicConstraints(true)),
            Extension.create(Extension.keyUsage, true, usage)
        });
        return sign(named, subject, notBefore, notAfter, extensions);
    }

    public Cert leaf(CertificateProfile profile, PublicKey subject, Instant notBefore, Instant notAfter) {
        return sign(profile.subject(), subject, notBefore, notAfter, () -> profile.extensions(subject));
    }

    /** Signs a leaf whose key is thrown away, to try whether what this signs can be verified. */
    public Cert trialLeaf(Instant now) {
        CertificateProfile profile = new CertificateProfile("trial", "", List.of(), true, true);
        return leaf(profile, Keys.generate().getPublic(), now, now.plusSeconds(60));
    }

    private interface Encoding {
        Extensions get() throws IOException;
    }

    @SuppressWarnings("JavaUtilDate") // BouncyCastle's builder takes nothing else.
    private Cert sign(
            X500Name subject, PublicKey subjectKey, Instant notBefore, Instant notAfter, Encoding extensions) {
        try {
            JcaX509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                    name, new BigInteger(127, RANDOM), Date.from(notBefore), Date.from(notAfter), subject, subjectKey);
            for (Extension each : CertExtensions.each(ASN1Sequence.getInstance(extensions.get()))) {
                builder.addExtension(each);
            }
            builder.addExtension(Extension.subjectKeyIdentifier, false, identifier(subjectKey));
            if (!keyId.isEmpty()) {
                byte[] id = HexFormat.of().parseHex(keyId);
                builder.addExtension(Extension.authorityKeyIdentifier, false, new AuthorityKeyIdentifier(id));
            }
            return Cert.parse(builder.build(Keys.signer(key)).getEncoded()).orElseThrow();
        } catch (IOException e) {
            throw new IllegalStateException("cannot sign a certificate for " + subject, e);
        }
    }

    private static SubjectKeyIdentifier identifier(PublicKey key) {
        return new BcX509ExtensionUtils()
                .createSubjectKeyIdentifier(SubjectPublicKeyInfo.getInstance(key.getEncoded()));
    }

    private static X500Name named(String commonName) {
        return new CertificateProfile(commonName, "", List.of(), false, false).subject();
    }

    @Override
    public String toString() {
        return name.toString();
    }
}
