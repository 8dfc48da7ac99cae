package dev.keyturn.pki.path;

import dev.keyturn.base.PlainText;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.CertConstraints;
import dev.keyturn.pki.x509.NameConstraintRules;
import dev.keyturn.pki.x509.PolicyRules;
import java.util.List;
import java.util.Optional;

/**
 * The limits that a path's certificates put on each other, the root's included. Signatures and dates are left to
 * {@link PathBuilder}. The JDK's validator is no judge of this: it takes a root on trust, and reads names in its own way.
 */
final class PathRules {
    private static final int SHORTEST_RSA = 1024;

    private PathRules() {}

    /** Returns empty if nothing is wrong with the path, which has the leaf first and a trusted root last. */
    static Optional<String> defect(List<Cert> path) {
        return defectBesidesPolicies(path)
                .or(() -> path.size() == 1 || PolicyRules.holdOn(path)
                        ? Optional.empty()
                        : Optional.of("its path demands a certificate policy that not all on it have"));
    }

    static Optional<String> defectBesidesPolicies(List<Cert> path) {
        for (int i = 0; i < path.size(); i++) {
            Optional<String> defect = ownDefect(path.get(i), i == path.size() - 1);
            if (defect.isEmpty() && i > 0) {
                defect = issuerDefect(path.get(i), path.subList(0, i), i == path.size() - 1);
            }
            if (defect.isPresent()) {
                return Optional.of(mention(path, i) + " " + defect.get());
            }
        }
        return Optional.empty();
    }

    /** Returns the subject of a sentence about one certificate of the path. */
    static String mention(List<Cert> path, int index) {
        return index == 0 ? "it" : "'" + path.get(index).name() + "', on its path,";
    }

    private static Optional<String> ownDefect(Cert cert, boolean root) {
        if (!root && cert.signature().startsWith("MD")) {
            return Optional.of("is signed with " + cert.signature().substring(0, 3));
        }
        if (cert.key().algorithm().equals("RSA") && cert.key().bits() < SHORTEST_RSA) {
            return Optional.of("has a key of only " + cert.key());
        }
        return Optional.of(cert.limits().defect()).filter(defect -> !defect.isEmpty());
    }

    private static Optional<String> issuerDefect(Cert issuer, List<Cert> below, boolean root) {
        CertConstraints limits = issuer.limits();
        // Before version 3 there was no way to say so.
        if (!issuer.extensions().authority() && !(root && issuer.version() < 3)) {
            return Optional.of("is not a CA");
        }
        if (!limits.signsCertificates()) {
            return Optional.of("has a key usage that does not allow signing certificates");
        }
        if (below.stream().skip(1).filter(each -> !isRenewedCa(each)).count() > limits.pathLength()) {
            return Optional.of("has a pathLenConstraint that allows only " + PlainText.count(limits.pathLength(), "CA")
                    + " below it");
        }
        NameConstraintRules names = limits.names();
        for (int i = 0; names != null && i < below.size(); i++) {
            Optional<String> refused = names.refused(below.get(i), i == 0 || !isRenewedCa(below.get(i)));
            if (refused.isPresent()) {
                return Optional.of("has name constraints that do not allow " + refused.get());
            }
        }
        return Optional.empty();
    }

    private static boolean isRenewedCa(Cert cert) {
        return cert.subject().equals(cert.issuer());
    }
}
