package dev.keyturn.rotation;

import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.Holder;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What changes when a rotation goes on.
 *
 * @param confirmed manual holders' labels, or failed holders, that the administrator vouches for
 * @param trial a new length for the trial, or null to keep it
 * @param overrule go on despite what paused it, where {@link Pause#canBeOverruled} allows
 */
public record Resumption(
        List<Holder> added,
        List<String> confirmed,
        Set<Blocker.Code> accepted,
        @Nullable Duration trial,
        boolean overrule) {
    public static final Resumption AS_IT_IS = new Resumption(List.of(), List.of(), Set.of(), null, false);

    public static Resumption confirming(String label) {
        return new Resumption(List.of(), List.of(label), Set.of(), null, false);
    }

    public static Resumption adding(List<Holder> holders) {
        return new Resumption(holders, List.of(), Set.of(), null, false);
    }

    public static Resumption overruling() {
        return new Resumption(List.of(), List.of(), Set.of(), null, true);
    }
}
