package dev.keyturn.join.listener;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.pki.issue.CertificateProfile;
import java.time.Duration;
import java.time.Instant;

/** Limits how often a joined node may renew: ten times at once, and then once an hour or, if that is sooner, in each tenth of its lifetime. */
record RenewalRate(Duration interval) {
    private static final int BURST = 10;

    static RenewalRate of(JoinRecord token) {
        Duration lifetime = requireNonNullElse(token.request().certLifetime(), CertificateProfile.LIFETIME);
        return new RenewalRate(Durations.shorter(Duration.ofHours(1), lifetime.dividedBy(BURST)));
    }

    /** Counts a renewal, or refuses it. It takes and returns the time at which none so far counts any more. */
    Instant spend(Instant rested, Instant now) {
        Instant full = now.plus(interval.multipliedBy(BURST));
        // A time beyond the most that could be owed was noted while the clock was wrong.
        Instant next = (rested.isBefore(now) || rested.isAfter(full) ? now : rested).plus(interval);
        if (next.isAfter(full)) {
            throw RejectionException.busy(
                    ErrorCode.RENEWED_TOO_OFTEN,
                    "this node has used up its renewals, and gets another at "
                            + PlainText.time(next.minus(interval.multipliedBy(BURST))),
                    "it needs one only when its certificate is due; leave --force out");
        }
        return next;
    }
}
