package dev.keyturn.inventory;

import dev.keyturn.hosts.Host;
import dev.keyturn.pki.Cert;
import dev.keyturn.pki.Contents;
import dev.keyturn.pki.PublicPart;
import java.util.Optional;

/** Findings about the private key of a certificate. */
final class KeyChecks {
    private KeyChecks() {}

    static Finding mismatch(String key, Finding.Severity severity) {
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
    static Optional<Finding> exposure(String key, String mode, boolean ownedByRoot, boolean fatal) {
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
    static void onNode(Survey survey, String node, Contents certificate, String path, Host.KeyFile key, boolean fatal) {
        Cert leaf = certificate.certificates().get(0);
        String where = path + " on " + node;
        exposure(where, key.mode(), key.ownedByRoot() && !fatal, fatal)
                .ifPresent(finding -> survey.flag(leaf, finding));
        PublicPart.fromPem(key.publicPem())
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
