package dev.keyturn.join.renewal;

import dev.keyturn.base.Durations;
import dev.keyturn.pki.x509.Cert;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.random.RandomGenerator;

/** Decides when to renew, and when to try again. */
final class RenewalSchedule {
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration SHORTEST_RETRY = Duration.ofMillis(250);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(5);

    private RenewalSchedule() {}

    /**
     * Returns a time between 60% and 90% of its life. Its fingerprint is the die, so that looking more often does not make
     * it come sooner.
     */
    static Instant due(Cert leaf) {
        double share = 0.6 + 0.3 * Integer.parseInt(leaf.sha256().substring(0, 6), 16) / 0x1000000;
        return leaf.notBefore().plusMillis((long) (life(leaf).toMillis() * share));
    }

    /** Returns the pause. It doubles with each failure, leaves room for several tries in the last tenth of a life, and is cut by up to half at random. */
    static Duration retry(int failures, Optional<Cert> leaf, RandomGenerator random) {
        Duration longest = leaf.map(each -> Durations.shorter(
                        LONGEST_RETRY,
                        Durations.longer(SHORTEST_RETRY, life(each).dividedBy(50))))
                .orElse(LONGEST_RETRY);
        long millis = Durations.shorter(longest, FIRST_RETRY.multipliedBy(1L << Math.min(20, failures - 1)))
                .toMillis();
        return Duration.ofMillis(random.nextLong(millis / 2, millis + 1));
    }

    private static Duration life(Cert leaf) {
        return Duration.between(leaf.notBefore(), leaf.notAfter());
    }
}
