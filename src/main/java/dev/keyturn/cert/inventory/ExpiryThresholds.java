package dev.keyturn.cert.inventory;

import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.Finding.Severity;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * The time at which things are judged, and how near an end must be to count.
 *
 * @param within an end this near is critical
 */
public record ExpiryThresholds(Instant now, Duration within) {
    public static final Duration USUAL = Duration.ofDays(7);
    public static final Duration WARNING = Duration.ofDays(30);

    /** Consul renews a leaf between 60% and 90% of its life. */
    private static final double OVERDUE_SHARE = 0.9;

    /** Judges the end of something that somebody has to renew. The subject is "it", or the certificate above that ends first. */
    public Optional<Finding> ofEnd(String subject, Instant end, String remedy) {
        Duration left = Duration.between(now, end);
        if (left.isNegative()) {
            return Optional.of(Code.EXPIRED.critical(subject + " expired on " + PlainText.time(end), remedy));
        }
        if (left.compareTo(Durations.longer(within, WARNING)) > 0) {
            return Optional.empty();
        }
        String message = subject + " expires in " + Durations.roughly(left) + ", on " + PlainText.time(end);
        return Optional.of(Code.EXPIRING.as(Severity.criticalIf(left.compareTo(within) <= 0), message, remedy));
    }

    /** Returns whether something short-lived has passed the point at which it should have been replaced. */
    public boolean isOverdue(Instant start, Instant end) {
        return Duration.between(start, now).toSeconds()
                > OVERDUE_SHARE * (double) Duration.between(start, end).toSeconds();
    }
}
