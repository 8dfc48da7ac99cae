package dev.keyturn.base;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Go writes them ({@code 90s}, {@code 1h30m}), with {@code d} for days. */
public final class Durations {
    private static final Pattern PART =
            Pattern.compile("(\\d{1,19}(?:\\.\\d{0,12})?|\\.\\d{1,12})(ns|us|µs|ms|s|m|h|d)");

    private Durations() {}

    public static Duration parse(String typed) {
        String text = typed.strip();
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        BigDecimal nanos = BigDecimal.ZERO;
        Matcher part = PART.matcher(text);
        int position = 0;
        do {
            if (!part.region(position, text.length()).lookingAt()) {
                throw new BadInputException(
                        "'" + typed + "' is not a duration", "write it with units, like 90s, 1h30m or 7d");
            }
            BigDecimal unit = BigDecimal.valueOf(unit(part.group(2)).toNanos(1));
            nanos = nanos.add(new BigDecimal(part.group(1)).multiply(unit));
            position = part.end();
        } while (position < text.length());
        if (nanos.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            throw new BadInputException("'" + typed + "' is too long", "the longest duration is 292 years");
        }
        return Duration.ofNanos(nanos.longValue());
    }

    /** Parses an RFC 3339 time, a day in UTC, or a duration that counts back from now. */
    public static Instant parseTimeOrAge(String typed, Instant now) {
        String text = typed.strip().replaceFirst(" (\\S+) UTC$", "T$1Z");
        try {
            return !text.contains("-") && text.matches("\\d.*")
                    ? now.minus(parse(text))
                    : OffsetDateTime.parse(text.length() == 10 ? text + "T00:00:00Z" : text)
                            .toInstant();
        } catch (DateTimeParseException e) {
            throw new BadInputException(
                    "'" + typed + "' is neither a time nor a duration",
                    "write it like 2026-03-01T03:00:00Z, 2026-03-01 or 12h",
                    e);
        }
    }

    /** Writes the form that {@link #parse} reads, to the millisecond. */
    public static String format(Duration duration) {
        String text = part(duration.toDays(), "d")
                + part(duration.toHoursPart(), "h")
                + part(duration.toMinutesPart(), "m")
                + part(duration.toSecondsPart(), "s")
                + part(duration.toMillisPart(), "ms");
        return text.isEmpty() ? "0s" : text;
    }

    /** Words a length of time in its largest handy unit, such as "3 days". The sign is dropped. */
    public static String roughly(Duration duration) {
        Duration length = duration.abs();
        if (length.toDays() >= 730) {
            return PlainText.count(Math.round(length.toDays() / 365.25), "year");
        }
        if (length.toDays() >= 2) {
            // A week that has just begun is not six days.

            return PlainText.count(length.plusHours(1).toDays(), "day");
        }
        if (length.toHours() >= 2) {
            return PlainText.count(length.toHours(), "hour");
        }
        return length.toMinutes() >= 2
                ? PlainText.count(length.toMinutes(), "minute")
                : PlainText.count(length.toSeconds(), "second");
    }

    public static Duration shorter(Duration a, Duration b) {
        return a.compareTo(b) <= 0 ? a : b;
    }

    public static Duration longer(Duration a, Duration b) {
        return a.compareTo(b) >= 0 ? a : b;
    }

    private static String part(long amount, String unit) {
        return amount == 0 ? "" : amount + unit;
    }

    private static TimeUnit unit(String symbol) {
        return switch (symbol) {
            case "d" -> TimeUnit.DAYS;
            case "h" -> TimeUnit.HOURS;
            case "m" -> TimeUnit.MINUTES;
            case "s" -> TimeUnit.SECONDS;
            case "ms" -> TimeUnit.MILLISECONDS;
            case "ns" -> TimeUnit.NANOSECONDS;
            default -> TimeUnit.MICROSECONDS;
        };
    }
}
