package dev.keyturn.token.journal;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The time between a rotation's delivery and its trial, in which both tokens work.
 *
 * @param length null to wait for approval
 * @param since when every holder had been served; null until then
 */
public record Grace(@Nullable Duration length, @Nullable Instant since, boolean ended) {
    public static final Grace UNTIL_APPROVAL = new Grace(null, null, false);
    private static final Duration LONGEST = Duration.ofDays(365);

    /** Reads a duration or the word "approval". Returns null for a length of zero. */
    public static @Nullable Grace parse(String typed) {
        if (typed.strip().equalsIgnoreCase("approval")) {
            return UNTIL_APPROVAL;
        }
        Duration length = Durations.parse(typed);
        if (length.compareTo(LONGEST) > 0) {
            throw new BadInputException(
                    "a grace period lasts at most " + Durations.format(LONGEST), "give a shorter one, or 'approval'");
        }
        return length.isZero() ? null : new Grace(length, null, false);
    }

    public Optional<Instant> due() {
        return length == null || since == null ? Optional.empty() : Optional.of(since.plus(length));
    }

    /** Returns whether the trial still has to wait. */
    public boolean holdsAt(Instant now) {
        return !ended && due().filter(time -> !time.isAfter(now)).isEmpty();
    }

    public Grace from(Instant time) {
        return new Grace(length, time, false);
    }

    public Grace over() {
        return new Grace(length, since, true);
    }

    /** Returns it as it is typed. */
    @Override
    public String toString() {
        return length == null ? "approval" : Durations.format(length);
    }

    /** Returns it as it was planned, to begin once the holders have been served. */
    public Grace afresh() {
        return new Grace(length, null, false);
    }
}
