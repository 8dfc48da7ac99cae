package dev.keyturn.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "0,PT0S",
        "0s,PT0S",
        "90s,PT90S",
        "1h30m,PT1H30M",
        "1.5h,PT1H30M",
        "7d,PT168H",
        "250ms,PT0.25S",
        "' 2m ',PT2M",
        ".5s,PT0.5S"
    })
    void readsGoDurationsAndDays(String typed, Duration expected) {
        assertThat(Durations.parse(typed)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "30", "-5s", "5 s", "1w", "s", "1h30", "999999d", "1e3s"})
    void refusesAnythingElse(String typed) {
        assertThatThrownBy(() -> Durations.parse(typed)).isInstanceOf(BadInputException.class);
    }

    @Property(seed = "1")
    void readsWhatItWrites(@ForAll @LongRange(min = 0, max = 4_000_000_000_000L) long millis) {
        assertThat(Durations.parse(Durations.format(Duration.ofMillis(millis)))).isEqualTo(Duration.ofMillis(millis));
    }
}
