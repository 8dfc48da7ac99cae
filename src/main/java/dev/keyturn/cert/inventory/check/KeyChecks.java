package dev.keyturn.cert.inventory.check;

import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.Finding.Severity;
import java.util.Optional;

/** Words what can be wrong with the private key of a certificate. */
public final class KeyChecks {
    private KeyChecks() {}

    public static Finding mismatch(String key, Severity severity) {
        return Code.KEY_MISMATCH.as(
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
        int bits = Integer.parseInt(mode.replaceAll("[^-]", "1").replace('-', '0'), 2);
        String harm = fatal ? "with which CockroachDB neither starts nor reloads" : "and so is open to others";
        return Optional.of(Code.KEY_EXPOSED.as(
                Severity.criticalIf(fatal),
                "its key, " + key + ", has mode 0" + Integer.toOctalString(bits) + ", " + harm,
                "chmod 600 it, and replace the key if others may have read it"));
    }
}
