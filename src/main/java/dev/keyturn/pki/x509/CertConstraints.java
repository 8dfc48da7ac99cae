package dev.keyturn.pki.x509;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.jspecify.annotations.Nullable;

/**
 * Holds what a certificate's extensions allow it and those below it.
 *
 * @param pathLength how many CAs may stand below it; the largest number where it does not say
 * @param signsCertificates false if its key usage leaves that out
 * @param defect why no verifier accepts it, in words that follow its name; or empty
 */
public record CertConstraints(
        int pathLength,
        boolean signsCertificates,
        @Nullable NameConstraintRules names,
        PolicyRules policies,
        String defect) {
    private static final Set<ASN1ObjectIdentifier> UNDERSTOOD = Set.of(
            Extension.keyUsage,
            Extension.basicConstraints,
            Extension.subjectAlternativeName,
            Extension.nameConstraints,
            Extension.cRLDistributionPoints,
            Extension.authorityKeyIdentifier,
            Extension.subjectKeyIdentifier,
            Extension.authorityInfoAccess,
            Extension.extendedKeyUsage,
            Extension.certificatePolicies,
            Extension.policyConstraints,
            Extension.policyMappings,
            Extension.inhibitAnyPolicy);

    static CertConstraints of(Cert.Fields fields) {
        try {
            return read(CertExtensions.each(fields.extensions()));
        } catch (RuntimeException e) {
            // BouncyCastle lets all kinds of unchecked exceptions out on malformed input.
            return broken("has a malformed extension");
        }
    }

    private static CertConstraints read(List<Extension> all) {
        if (all.isEmpty()) {
            return new CertConstraints(Integer.MAX_VALUE, true, null, PolicyRules.NONE, "");
        }
        Set<ASN1ObjectIdentifier> met = new HashSet<>();
        for (Extension each : all) {
            if (!met.add(each.getExtnId())) {
                return broken("has the extension " + each.getExtnId() + " twice");
            }
            if (each.isCritical() && !UNDERSTOOD.contains(each.getExtnId())) {
                return broken("has the unknown critical extension " + each.getExtnId());
            }
        }
        Extensions extensions = new Extensions(all.toArray(Extension[]::new));
        BasicConstraints basic = BasicConstraints.fromExtensions(extensions);
        KeyUsage usage = KeyUsage.fromExtensions(extensions);
        // These two are only read to find out whether they can be.
        GeneralNames.fromExtensions(extensions, Extension.subjectAlternativeName);
        ExtendedKeyUsage.fromExtensions(extensions);
        Extension names = extensions.getExtension(Extension.nameConstraints);
        return new CertConstraints(
                basic == null || basic.getPathLenConstraint() == null
                        ? Integer.MAX_VALUE
                        : basic.getPathLenConstraint().intValueExact(),
                usage == null || usage.hasUsages(KeyUsage.keyCertSign),
                names == null ? null : NameConstraintRules.of(names),
                PolicyRules.of(extensions),
                "");
    }

    private static CertConstraints broken(String defect) {
        return new CertConstraints(Integer.MAX_VALUE, true, null, PolicyRules.NONE, defect);
    }
}
