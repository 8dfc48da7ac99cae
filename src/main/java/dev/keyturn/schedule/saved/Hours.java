package dev.keyturn.schedule.saved;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.TextStyle;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hours in which a schedule may act, by the clock of a named time zone.
 *
 * @param days those on which the hours begin
 * @param until on the next day if it is not after {@code from}
 */
public record Hours(Set<DayOfWeek> days, LocalTime from, LocalTime until, ZoneId zone) {
    private static final Pattern TIMES = Pattern.compile("(\\d{1,2})(?::(\\d\\d))?-(\\d{1,2})(?::(\\d\\d))?");
    private static final String HINT =
            "write days, hours and a time zone, each if you like: 'Mon-Fri 09:00-16:00 Europe/Berlin'";

    /** A change of the clocks can take one week's hours away, but not those of two. */
    private static final int DAYS_AHEAD = 15;

    private record Span(Instant from, Instant until) {}

    /** Reads days, times and a zone, in any order. What is left out is every day, the whole day, and the usual zone. */
    public static Hours parse(String typed, ZoneId usualZone) {
        Set<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
        List<LocalTime> times = new ArrayList<>();
        List<ZoneId> zones = new ArrayList<>();
        String text = typed.replaceAll("[\\h\\v]+", " ").replaceAll(" ?[\\p{Pd}] ?", "-");
        for (String word : Pattern.compile("[ ,]+")
                .splitAsStream(text)
                .filter(each -> !each.isEmpty())
                .toList()) {
            Matcher range = TIMES.matcher(word);
            if (range.matches()) {
                times.addAll(List.of(time(range.group(1), range.group(2)), time(range.group(3), range.group(4))));
            } else if (!addDays(word, days)) {
                zones.add(zone(word));
            }
        }
        if (times.size() > 2 || zones.size() > 1) {
            throw new BadInputException(
                    "'" + PlainText.shorten(typed, 80) + "' has more than one range of hours, or more than one zone",
                    HINT);
        }
        if (times.size() == 2
                && times.get(0).equals(times.get(1))
                && !times.get(0).equals(LocalTime.MIDNIGHT)) {
            throw new BadInputException("the hours end when they begin", "for the whole day, leave the times out");
        }
        return new Hours(
                Set.copyOf(days.isEmpty() ? EnumSet.allOf(DayOfWeek.class) : days),
                times.isEmpty() ? LocalTime.MIDNIGHT : times.get(0),
                times.isEmpty() ? LocalTime.MIDNIGHT : times.get(1),
                zones.isEmpty() ? usualZone : zones.get(0));
    }

    public static ZoneId zone(String typed) {
        return ZoneId.getAvailableZoneIds().stream()
                .filter(typed.strip()::equalsIgnoreCase)
                .findFirst()
                .map(ZoneId::of)
                .orElseThrow(() -> new BadInputException(
                        "'" + PlainText.shorten(typed, 60) + "' is no day, no range of hours and no time zone's name",
                        HINT));
    }

    public boolean isAlways() {
        return days.size() == DayOfWeek.values().length && from.equals(until);
    }

    /** Returns that time itself if it is within the hours. */
    public Instant nextOpening(Instant time) {
        Instant opening = spanAfter(time).from;
        return opening.isAfter(time) ? opening : time;
    }

    public boolean isOpenAt(Instant time) {
        return nextOpening(time).equals(time);
    }

    /** Returns the end of the present hours or, outside them, of the next. It is empty for hours that never end. */
    public Optional<Instant> closing(Instant time) {
        return isAlways() ? Optional.empty() : Optional.of(spanAfter(time).until);
    }

    /** Returns whether work of that length ends within the hours if it begins at that time. */
    public boolean haveRoom(Instant time, Duration length) {
        return isOpenAt(time)
                && closing(time).filter(time.plus(length)::isAfter).isEmpty();
    }

    /** Returns whether work of that length fits into any of the next two weeks' hours. */
    public boolean everHaveRoom(Instant time, Duration length) {
        return isAlways()
                || spans(time).stream().anyMatch(span -> !span.from.plus(length).isAfter(span.until));
    }

    /** Returns them as they can be typed. */
    @Override
    public String toString() {
        List<String> runs = new ArrayList<>();
        for (DayOfWeek first : DayOfWeek.values()) {
            if (days.contains(first) && (first == DayOfWeek.MONDAY || !days.contains(first.minus(1)))) {
                DayOfWeek last = first;
                while (last != DayOfWeek.SUNDAY && days.contains(last.plus(1))) {
                    last = last.plus(1);
                }
                runs.add(word(first) + (last == first ? "" : "-" + word(last)));
            }
        }
        return String.join(",", runs) + " " + from + "-" + (until.equals(LocalTime.MIDNIGHT) ? "24:00" : until) + " "
                + zone;
    }

    private Span spanAfter(Instant time) {
        return spans(time).stream()
                .filter(span -> span.until.isAfter(time))
                .findFirst()
                .orElseThrow();
    }

    /** Days that follow each other without a break are one span. */
    private List<Span> spans(Instant time) {
        List<Span> spans = new ArrayList<>();
        LocalDate today = time.atZone(zone).toLocalDate();
        for (LocalDate day : today.minusDays(1)
                .datesUntil(today.plusDays(DAYS_AHEAD))
                .filter(each -> days.contains(each.getDayOfWeek()))
                .toList()) {
            Instant start = day.atTime(from).atZone(zone).toInstant();
            Instant end = day.plusDays(until.isAfter(from) ? 0 : 1)
                    .atTime(until)
                    .atZone(zone)
                    .toInstant();
            if (!spans.isEmpty() && !spans.get(spans.size() - 1).until.isBefore(start)) {
                start = spans.remove(spans.size() - 1).from;
            }
            if (end.isAfter(start)) {
                spans.add(new Span(start, end));
            }
        }
        return spans;
    }

    private static LocalTime time(String hour, @Nullable String minute) {
        int hours = Integer.parseInt(hour);
        int minutes = minute == null ? 0 : Integer.parseInt(minute);
        if (minutes > 59 || hours * 60 + minutes > 24 * 60) {
            throw new BadInputException(
                    "there is no time " + hour + (minute == null ? "" : ":" + minute), "write it from 00:00 to 24:00");
        }
        return LocalTime.of(hours % 24, minutes);
    }

    /** Returns false unless the word is a day or a range of days. */
    private static boolean addDays(String word, Set<DayOfWeek> days) {
        String[] parts = word.toUpperCase(Locale.ROOT).split("-", -1);
        List<DayOfWeek> ends = Stream.of(parts)
                .flatMap(part -> Stream.of(DayOfWeek.values())
                        .filter(day -> part.length() >= 2 && day.name().startsWith(part)))
                .toList();
        if (parts.length > 2 || ends.size() != parts.length) {
            return false;
        }
        DayOfWeek last = ends.get(ends.size() - 1);
        Stream.iterate(ends.get(0), day -> day != last, day -> day.plus(1)).forEach(days::add);
        days.add(last);
        return true;
    }

    private static String word(DayOfWeek day) {
        return day.getDisplayName(TextStyle.SHORT, Locale.ENGLISH);
    }
}
