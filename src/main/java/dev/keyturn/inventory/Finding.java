package dev.keyturn.inventory;

import java.util.Comparator;
import java.util.Locale;

/** Something to know about a certificate or another thing that expires, with what to do about it. */
public record Finding(Code code, Severity severity, String message, String remedy) {
    /** Least first. */
    public enum Severity {
        INFO,
        WARNING,
        CRITICAL;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }

        Severity atMost(Severity most) {
            return compareTo(most) <= 0 ? this : most;
        }
    }

    /** The words are a promise to scripts. */
    public enum Code {
        EXPIRED,
        NOT_YET_VALID,
        EXPIRING,
        OUTLIVES_ISSUER,
        UNTRUSTED,
        UNSUPPORTED,
        EMPTY_ISSUER,
        WEAK_KEY,
        WEAK_HASH,
        MISSING_NAME,
        MISSING_USAGE,
        WRONG_PRINCIPAL,
        KEY_MISMATCH,
        KEY_EXPOSED,
        DISK_DIFFERS,
        REPORT_DIFFERS,
        CHAIN_ORDER,
        INCOMPLETE_CHAIN,
        STALE_CHAIN,
        AMBIGUOUS_CA,
        OLD_ROOT,
        CANNOT_VERIFY,
        NOT_SEEN;

        public String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    static final Comparator<Finding> WORST_FIRST =
            Comparator.comparing(Finding::severity, Comparator.reverseOrder()).thenComparing(Finding::code);
}
