package dev.keyturn.cert.inventory;

import dev.keyturn.base.Worded;
import java.util.Comparator;

/** Something to know about a certificate or another thing that expires, with what to do about it. */
public record Finding(Code code, Severity severity, String message, String remedy) {
    /** Tells how much a finding matters. The constants go from least to most. */
    public enum Severity implements Worded {
        INFO,
        WARNING,
        CRITICAL;

        public Severity atMost(Severity most) {
            return compareTo(most) <= 0 ? this : most;
        }

        public static Severity criticalIf(boolean critical) {
            return critical ? CRITICAL : WARNING;
        }
    }

    /** Tells what was found. Scripts depend on the words, so they never change. */
    public enum Code implements Worded {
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

        public Finding critical(String message, String remedy) {
            return as(Severity.CRITICAL, message, remedy);
        }

        public Finding warning(String message, String remedy) {
            return as(Severity.WARNING, message, remedy);
        }

        public Finding as(Severity severity, String message, String remedy) {
            return new Finding(this, severity, message, remedy);
        }
    }

    static final Comparator<Finding> WORST_FIRST =
            Comparator.comparing(Finding::severity, Comparator.reverseOrder()).thenComparing(Finding::code);

    public boolean isAboutTheEnd() {
        return code == Code.EXPIRED || code == Code.EXPIRING;
    }

    public Finding withSeverity(Severity other) {
        return new Finding(code, other, message, remedy);
    }
}
