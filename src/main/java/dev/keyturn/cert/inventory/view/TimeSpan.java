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

/** The stretch of time that a timeline shows. */
public record TimeSpan(Instant from, Instant to) {
    public static final Duration SHORTEST = Duration.ofHours(3);
    public static final Duration LONGEST = Duration.ofDays(100 * 365);

    /** A labelled line of the axis. */
    public record Tick(Instant time, String label) {}

    private record Step(int count, ChronoUnit unit, String pattern) {}

    private static final List<Step> STEPS = List.of(
            new Step(1, ChronoUnit.HOURS, "HH:mm"),
            new Step(3, ChronoUnit.HOURS, "HH:mm"),
            new Step(6, ChronoUnit.HOURS, "HH:mm"),
            new Step(12, ChronoUnit.HOURS, "HH:mm"),
            new Step(1, ChronoUnit.DAYS, "d MMM"),
            new Step(2, ChronoUnit.DAYS, "d MMM"),
            new Step(7, ChronoUnit.DAYS, "d MMM"),
            new Step(14, ChronoUnit.DAYS, "d MMM"),
            new Step(1, ChronoUnit.MONTHS, "MMM yyyy"),
            new Step(3, ChronoUnit.MONTHS, "MMM yyyy"),
            new Step(6, ChronoUnit.MONTHS, "MMM yyyy"),
            new Step(1, ChronoUnit.YEARS, "yyyy"),
            new Step(2, ChronoUnit.YEARS, "yyyy"),
            new Step(5, ChronoUnit.YEARS, "yyyy"),
            new Step(10, ChronoUnit.YEARS, "yyyy"),
            new Step(25, ChronoUnit.YEARS, "yyyy"));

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

    /** The time at that share stays where it is. */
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
            if (!time.atZone(zone).toInstant().isBefore(from)) {
                ticks.add(new Tick(
                        time.atZone(zone).toInstant(),
                        DateTimeFormatter.ofPattern(
                                        step.unit == ChronoUnit.HOURS && time.getHour() == 0 ? "d MMM" : step.pattern,
                                        Locale.ENGLISH)
                                .format(time)));
            }
        }
        return ticks;
    }
}
