package dev.keyturn.join.renewal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateSigner;
import dev.keyturn.pki.x509.Cert;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RenewalScheduleTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final KeyPair KEYS = Keys.generate();

    @Test
    void renewalsAreSpreadOverSixtyToNinetyPercentOfALife() {
        List<Long> hours = Stream.generate(() -> leaf(Duration.ofHours(100)))
                .limit(200)
                .map(leaf -> Duration.between(START, RenewalSchedule.due(leaf)).toHours())
                .toList();

        assertThat(hours)
                .allMatch(hour -> hour >= 60 && hour < 90)
                .anyMatch(hour -> hour < 65)
                .anyMatch(hour -> hour >= 85);
    }

    @Test
    void retriesBackOffWithJitterAndStayShortBesideTheLife() {
        Random random = new Random(7);
        BiFunction<Integer, Duration, List<Long>> pauses = (failures, life) -> {
            Optional<Cert> leaf = Optional.of(leaf(life));
            return Stream.generate(
                            () -> RenewalSchedule.retry(failures, leaf, random).toMillis())
                    .limit(50)
                    .distinct()
                    .toList();
        };

        assertThat(pauses.apply(1, Duration.ofDays(90)))
                .hasSizeGreaterThan(20)
                .allMatch(pause -> pause >= 500 && pause <= 1000);
        assertThat(pauses.apply(4, Duration.ofDays(90))).allMatch(pause -> pause >= 4000 && pause <= 8000);
        assertThat(pauses.apply(1_000_000, Duration.ofDays(90)))
                .allMatch(pause -> pause >= 150_000 && pause <= 300_000);
        assertThat(pauses.apply(9, Duration.ofSeconds(5))).allMatch(pause -> pause >= 125 && pause <= 250);
    }

    private static Cert leaf(Duration life) {
        return CertificateSigner.of("ca", KEYS)
                .leaf(
                        new CertificateProfile("leaf", "", List.of(), true, true),
                        KEYS.getPublic(),
                        START,
                        START.plus(life));
    }
}
