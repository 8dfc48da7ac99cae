package dev.keyturn.schedule.saved;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.base.BadInputException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HoursTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final List<String> ZONES = List.of(
            "UTC",
            "Europe/Berlin",
            "America/New_York",
            "Australia/Lord_Howe",
            "America/Santiago",
            "America/Port-au-Prince");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Mon-Fri 09:00-16:00",
                "mon-fri 9-16 europe/berlin",
                " Monday \u2013 Friday\u00a09:00 - 16:00 ",
                "09:00-16:00 Mon,Tue, Wed-Fri"
            })
    void hoursAsPeopleTypeThemAreTheSame(String typed) {
        assertThat(Hours.parse(typed, BERLIN)).hasToString("Mon-Fri 09:00-16:00 Europe/Berlin");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Mon-Fri 25:00-26:00",
                "9:60-10:00",
                "10-10",
                "9-12 13-16",
                "Moo",
                "Mon-",
                "9am-5pm",
                "CEST",
                "UTC Europe/Berlin",
                "Mon-Wed-Fri",
                "T"
            })
    void whatIsUnclearIsRefused(String typed) {
        assertThatThrownBy(() -> Hours.parse(typed, BERLIN)).isInstanceOf(BadInputException.class);
    }

    @Test
    void theyFollowTheZonesClockAcrossItsChange() {
        Hours hours = Hours.parse("Mon-Fri 09:00-16:00", BERLIN);
        assertThat(hours.nextOpening(Instant.parse("2027-03-26T07:00:00Z"))).isEqualTo("2027-03-26T08:00:00Z");
        assertThat(hours.nextOpening(Instant.parse("2027-03-26T15:00:00Z"))).isEqualTo("2027-03-29T07:00:00Z");
        // This hour does not exist on that Sunday.
        assertThat(Hours.parse("Sun 02:00-03:00", BERLIN).nextOpening(Instant.parse("2027-03-27T12:00:00Z")))
                .isEqualTo("2027-04-04T00:00:00Z");
    }

    @Test
    void aNightBelongsToTheDayOnWhichItBeginsAndWholeDaysJoinUp() {
        Instant saturday = Instant.parse("2027-01-09T01:00:00Z");
        assertThat(Hours.parse("Fri 22:00-04:00 UTC", BERLIN).closing(saturday))
                .contains(Instant.parse("2027-01-09T04:00:00Z"));
        assertThat(Hours.parse("Sat 22:00-04:00 UTC", BERLIN).isOpenAt(saturday))
                .isFalse();
        assertThat(Hours.parse("Fri-Mon UTC", BERLIN).closing(saturday))
                .contains(Instant.parse("2027-01-12T00:00:00Z"));
        assertThat(Hours.parse("", BERLIN).closing(saturday)).isEmpty();
    }

    @Property(seed = "1", tries = 300)
    void theyAreReadAsTheyAreWrittenAndAlwaysOpenAgain(
            @ForAll @Size(min = 1) Set<DayOfWeek> days,
            @ForAll @IntRange(max = 1439) int from,
            @ForAll @IntRange(min = 1, max = 1439) int length,
            @ForAll @IntRange(max = 5) int zone,
            @ForAll @IntRange(max = 525_600) int minute) {
        Hours hours = new Hours(
                days,
                LocalTime.MIDNIGHT.plusMinutes(from),
                LocalTime.MIDNIGHT.plusMinutes(from + length),
                ZoneId.of(ZONES.get(zone)));
        Instant time = Instant.parse("2027-01-01T00:00:00Z").plus(Duration.ofMinutes(minute));
        Instant opening = hours.nextOpening(time);
        assertThat(Hours.parse(hours.toString(), BERLIN)).isEqualTo(hours);
        assertThat(opening).isBetween(time, time.plus(Duration.ofDays(15)));
        assertThat(hours.isOpenAt(opening)).isTrue();
        assertThat(hours.isOpenAt(hours.closing(opening).orElseThrow().minusSeconds(1)))
                .isTrue();
    }
}
