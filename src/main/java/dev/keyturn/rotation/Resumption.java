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
 * @param dismissed holders that were found, and are not to be served
 */
public record Resumption(
        List<Holder> added,
        List<String> confirmed,
        Set<Blocker.Code> accepted,
        @Nullable Duration trial,
        boolean overrule,
        List<Holder> dismissed) {
    public Resumption(
            List<Holder> added,
            List<String> confirmed,
            Set<Blocker.Code> accepted,
            @Nullable Duration trial,
            boolean overrule) {
        this(added, confirmed, accepted, trial, overrule, List.of());
    }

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

    /** Serves some of the holders that were found, and dismisses the others. */
    public static Resumption choosing(List<Holder> served, List<Holder> dismissed) {
        return new Resumption(served, List.of(), Set.of(), null, false, dismissed);
    }

    /** The same with exactly these blockers accepted. */
    public Resumption accepting(Set<Blocker.Code> codes) {
        return new Resumption(added, confirmed, Set.copyOf(codes), trial, overrule, dismissed);
    }
}
