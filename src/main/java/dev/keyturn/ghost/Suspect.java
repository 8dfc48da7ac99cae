package dev.keyturn.ghost;

import dev.keyturn.base.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows a difference between agent and catalog through the settle time to tell a ghost from lag. */
final class Suspect {
    private final long firstVersion;
    private final Set<String> alwaysDiffering;
    private CatalogComparison lastDiffering;
    private boolean catalogStill = true;
    private boolean seenAgain;
    private boolean agreedAtTimes;

    Suspect(CatalogComparison first) {
        this.firstVersion = first.version();
        this.alwaysDiffering = new HashSet<>(first.differences().keySet());
        this.lastDiffering = first;
    }

    /**
     * Returns false once it is cleared. Agreement alone does not clear it: a check that flaps behind a frozen catalog agrees
     * with it half of the time.
     */
    boolean stands(@Nullable CatalogComparison now) {
        if (now == null) {
            return false;
        }
        catalogStill &= now.version() == firstVersion;
        alwaysDiffering.retainAll(now.differences().keySet());
        if (now.agrees()) {
            agreedAtTimes = true;
        } else {
            seenAgain = true;
            lastDiffering = now;
        }
        return catalogStill || !alwaysDiffering.isEmpty();
    }

    Optional<Ghost> verdict(String node, Duration watched) {
        if (alwaysDiffering.isEmpty() && !seenAgain) {
            return Optional.empty();
        }
        List<String> evidence = new ArrayList<>(lastDiffering.differences().values());
        evidence.add(
                watched.isZero()
                        ? "That is one look, with no time to settle, so it may be ordinary lag."
                        : agreedAtTimes
                                ? "The agent's side changed within " + Durations.format(watched)
                                        + ", and the catalog never followed."
                                : "It stayed so for " + Durations.format(watched) + ".");
        return Optional.of(new Ghost(node, lastDiffering.either(), lastDiffering.kind(), evidence));
    }
}
