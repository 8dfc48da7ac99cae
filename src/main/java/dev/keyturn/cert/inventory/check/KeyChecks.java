package dev.keyturn.cert.inventory.check;

import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.host.Host;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.PublicKeyInfo;
import java.util.Optional;

/** Findings about the private key of a certificate. */
public final class KeyChecks {
    private KeyChecks() {}

    public static Finding mismatch(String key, Finding.Severity severity) {
        return new Finding(
                Finding.Code.KEY_MISMATCH,
                severity,
                "the key in " + key + " is not its key",
                "put the two that were made together in place, before the next reload or restart");
    }

    /**
     * Returns empty for a key that is for its owner alone, or for root and a group.
     *
     * @param ownedByRoot false also where the server makes no exception for root
     * @param fatal CockroachDB refuses to load such a key
     */
    public static Optional<Finding> exposure(String key, String mode, boolean ownedByRoot, boolean fatal) {
        if (mode.length() != 9 || mode.endsWith("------") || (ownedByRoot && mode.endsWith("r-----"))) {
            return Optional.empty();
        }
        String octal = "0"
                + Integer.toOctalString(
                        Integer.parseInt(mode.replaceAll("[^-]", "1").replace('-', '0'), 2));
        return Optional.of(new Finding(
                Finding.Code.KEY_EXPOSED,
                fatal ? Finding.Severity.CRITICAL : Finding.Severity.WARNING,
                "its key, " + key + ", has mode " + octal
                        + (fatal
                                ? ", with which CockroachDB neither starts nor reloads"
                                : ", and so is open to others"),
                "chmod 600 it, and replace the key if others may have read it"));
    }

    /** Checks a key that stays on its node against the certificate file beside it. It is fatal if the server is known to refuse it. */
    public static void onNode(
            ScanCollector survey,
            String node,
            CertificateFile certificate,
            String path,
            Host.KeyFile key,
            boolean fatal) {
        Cert leaf = certificate.certificates().get(0);
        String where = path + " on " + node;
        exposure(where, key.mode(), key.ownedByRoot() && !fatal, fatal)
                .ifPresent(finding -> survey.flag(leaf, finding));
        PublicKeyInfo.fromPem(key.publicPem())
                .ifPresentOrElse(
                        half -> {
                            if (!half.id().equals(leaf.key().id())) {
                                survey.flag(leaf, mismatch(where, Finding.Severity.CRITICAL));
                            }
                        },
                        () -> survey.note(
                                "whether " + where
                                        + " fits its certificate was not checked, which takes openssl there and a key without a password"));
    }
}
