package dev.keyturn.pki;

import java.security.GeneralSecurityException;
import java.security.cert.CertPathValidator;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Set;

/** Signature checks and path validation, by the libraries. BouncyCastle checks an EC signature several times faster than the JDK. */
final class Pkix {
    private Pkix() {}

    static boolean isSignedBy(Cert certificate, Cert issuer) {
        if (certificate.standard().isEmpty() || issuer.standard().isEmpty()) {
            return false;
        }
        try {
            // The JDK remembers the result, so the validator does not check it again.
            certificate.standard().get().verify(issuer.verifyingKey(), Bouncy.PROVIDER.getName());
            return true;
        } catch (GeneralSecurityException | RuntimeException e) {
            return false;
        }
    }

    /** Empty if the path, which ends at a trusted root, is valid. Revocation is not checked. */
    @SuppressWarnings("JavaUtilDate") // The validator takes nothing else.
    static String defect(List<Cert> path, Instant time) {
        Cert root = path.get(path.size() - 1);
        if (path.size() == 1) {
            return "";
        }
        if (!root.isAuthority()) {
            return "'" + root.name() + "' signed it and is not a CA";
        }
        // A validator takes a root's own limits on trust unless it is in the path too. Consul and CockroachDB enforce
        // them.
        boolean withRoot = root.isSelfIssued() && !root.signature().startsWith("MD") && isSignedBy(root, root);
        List<X509Certificate> certificates = (withRoot ? path : path.subList(0, path.size() - 1))
                .stream().map(each -> each.standard().orElseThrow()).toList();
        try {
            boolean jdk = certificates.stream()
                    .noneMatch(each -> each.getClass().getName().startsWith("org.bouncycastle"));
            X509Certificate anchor = root.standard().orElseThrow();
            PKIXParameters parameters = new PKIXParameters(Set.of(new TrustAnchor(anchor, null)));
            parameters.setRevocationEnabled(false);
            parameters.setPolicyQualifiersRejected(false);
            parameters.setDate(Date.from(time));
            parameters.setSigProvider(Bouncy.PROVIDER.getName());
            (jdk ? CertPathValidator.getInstance("PKIX") : CertPathValidator.getInstance("PKIX", Bouncy.PROVIDER))
                    .validate(CertificateFactory.getInstance("X.509").generateCertPath(certificates), parameters);
            return "";
        } catch (CertPathValidatorException e) {
            return (e.getIndex() > 0 && e.getIndex() < path.size()
                            ? "at '" + path.get(e.getIndex()).name() + "', "
                            : "")
                    + e.getMessage();
        } catch (GeneralSecurityException | RuntimeException e) {
            return "its path cannot be validated: " + e.getMessage();
        }
    }
}
