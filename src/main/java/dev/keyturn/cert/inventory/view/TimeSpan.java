package dev.keyturn.cert.inventory.view;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The stretch of time that a timeline shows. */
public record TimeSpan(Instant from, Instant to) {
    public static final Duration SHORTEST = Duration.ofHours(3);
    public static final Duration LONGEST = Duration.ofDays(100 * 365);

    /** A labelled line of the axis. */
    public record Tick(Instant time, String label) {}

    private record Step(int count, ChronoUnit unit, String pattern) {
        static Stream<Step> of(ChronoUnit unit, String pattern, Integer... counts) {
            return Stream.of(counts).map(count -> new Step(count, unit, pattern));
        }
    }

    private static final List<Step> STEPS = Stream.of(
                    Step.of(ChronoUnit.HOURS, "HH:mm", 1, 3, 6, 12),
                    Step.of(ChronoUnit.DAYS, "d MMM", 1, 2, 7, 14),
                    Step.of(ChronoUnit.MONTHS, "MMM yyyy", 1, 3, 6),
                    Step.of(ChronoUnit.YEARS, "yyyy", 1, 2, 5, 10, 25))
            .flatMap(steps -> steps)
            .toList();

    /** Returns a span of which a tenth is in the past. */
    public static TimeSpan ahead(Instant now, Duration length) {
        return new TimeSpan(now.minus(length.dividedBy(9)), now.plus(length));
    }

    public Duration length() {
        return Duration.between(from, to);
    }

    /** Returns where the time lies, from 0 at the span's start to 1 at its end. */
    public double share(Instant time) {
        return (time.getEpochSecond() - from.getEpochSecond()) / (double) length().toSeconds();
    }

    public Instant at(double share) {
        return from.plusSeconds(Math.round(share * (double) length().toSeconds()));
    }

    /** Scales the span so that the time at that share stays where it is. */
    public TimeSpan zoomed(double factor, double share) {
        long seconds = Math.max(
                SHORTEST.toSeconds(),
                Math.min(LONGEST.toSeconds(), Math.round((double) length().toSeconds() * factor)));
        Instant start = at(share).minusSeconds(Math.round(share * (double) seconds));
        return new TimeSpan(start, start.plusSeconds(seconds));
    }

    public TimeSpan moved(double share) {
        return new TimeSpan(at(share), at(share + 1));
    }

    /** Returns round times in that zone, no more than about so many. */
    public List<Tick> ticks(int most, ZoneId zone) {
        Step step = STEPS.stream()
                .filter(each ->
                        length().dividedBy(each.unit.getDuration().multipliedBy(each.count)) < Math.max(1, most))
                .findFirst()
                .orElse(STEPS.get(STEPS.size() - 1));
        LocalDate day = from.atZone(zone).toLocalDate();
        LocalDateTime time = (switch (step.unit) {
                    case HOURS -> day;
                    // Counted from a Monday, so that the lines stay put while the span moves.
                    case DAYS -> day.minusDays(Math.floorMod(day.toEpochDay() - 4, step.count));
                    case MONTHS -> day.withDayOfYear(1);
                    default -> day.withDayOfYear(1).minusYears(Math.floorMod(day.getYear(), step.count));
                })
                .atStartOfDay();
        List<Tick> ticks = new ArrayList<>();
        for (; !time.atZone(zone).toInstant().isAfter(to); time = time.plus(step.count, step.unit)) {
            Instant instant = time.atZone(zone).toInstant();
            String pattern = step.unit == ChronoUnit.HOURS && time.getHour() == 0 ? "d MMM" : step.pattern();
            if (!instant.isBefore(from)) {
                ticks.add(new Tick(instant, time.format(DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH))));
            }
        }
        return ticks;
    }
}
