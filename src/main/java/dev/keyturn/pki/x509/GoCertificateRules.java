package dev.keyturn.pki.x509;

import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.DistributionPointName;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;

/** Finds what Go's crypto/x509, and so Consul and CockroachDB, cannot use in a single certificate. */
final class GoCertificateRules {
    private static final int LONGEST_RSA = 8192;
    private static final int UNCOMPRESSED = 4;

    private static final Set<ASN1ObjectIdentifier> NEVER_CRITICAL =
            Set.of(Extension.authorityKeyIdentifier, Extension.subjectKeyIdentifier, Extension.authorityInfoAccess);

    private GoCertificateRules() {}

    /** Returns why Go cannot use the certificate wherever it stands, in words that follow its name, or else the empty text. */
    static String unsupported(PublicKeyInfo known, boolean authority, CertConstraints limits, Cert.Fields fields) {
        NameConstraintRules names = limits.names();
        if (names != null && names.isUnknownToGo()) {
            return "has critical name constraints on other names than DNS names, addresses, mailboxes and URIs";
        }
        if (fields.serial().signum() < 0) {
            return "has a negative serial number";
        }
        for (Extension each : CertExtensions.each(fields.extensions())) {
            if (each.isCritical() && NEVER_CRITICAL.contains(each.getExtnId())) {
                return "marks a key identifier or its issuer's address as critical";
            }
            if (each.getExtnId().equals(Extension.cRLDistributionPoints)
                    && !CertExtensions.read(each, GoCertificateRules::hasOnlyFullNames)
                            .orElse(false)) {
                return "does not give its revocation list's address in full";
            }
        }
        return ofKey(known, authority, fields.key());
    }

    private static boolean hasOnlyFullNames(ASN1Encodable points) {
        return Stream.of(CRLDistPoint.getInstance(points).getDistributionPoints())
                .map(DistributionPoint::getDistributionPoint)
                .allMatch(name -> name == null || name.getType() == DistributionPointName.FULL_NAME);
    }

    private static String ofKey(PublicKeyInfo known, boolean authority, SubjectPublicKeyInfo key) {
        ASN1ObjectIdentifier kind = key.getAlgorithm().getAlgorithm();
        if (kind.equals(X9ObjectIdentifiers.id_ecPublicKey)) {
            if (!(key.getAlgorithm().getParameters() instanceof ASN1ObjectIdentifier curve)) {
                return "has a key that spells its curve out instead of naming it";
            }
            // Go verifies P-224, and its TLS does not sign with it.
            boolean onlyVerified = authority && curve.equals(SECObjectIdentifiers.secp224r1);
            if (!PublicKeyInfo.USUAL_CURVES.containsKey(curve) && !onlyVerified) {
                return "has a key on another curve than P-256, P-384 and P-521";
            }
            return key.getPublicKeyData().getBytes()[0] == UNCOMPRESSED ? "" : "has a key with a compressed point";
        }
        if (kind.equals(PKCSObjectIdentifiers.id_RSASSA_PSS)) {
            return "has a key that is only for RSA-PSS";
        }
        boolean usable = known.algorithm().equals("Ed25519")
                || (kind.equals(PKCSObjectIdentifiers.rsaEncryption) && known.bits() <= LONGEST_RSA);
        return usable ? "" : "has a key of the kind " + known;
    }
}
