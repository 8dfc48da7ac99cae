package dev.keyturn.rotation;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.tokens.Holder;
import java.util.List;
import java.util.Set;

/**
 * Why a rotation stopped short of its end.
 *
 * @param missed the holders that would mend it, where Keyturn can tell
 */
public record Pause(String code, String message, String hint, List<Holder> missed) {
    public static final String MANUAL = "manual-holder";
    public static final String HOLDER_FAILED = "holder-failed";
    public static final String TRIAL_DAMAGE = "trial-damage";
    public static final String GRANTS_CHANGED = "grants-changed";
    public static final String WAVE = "wave-paused";
    public static final String REVOKED = "successor-undelivered";
    public static final String REPLICATION_STOPPED = "replication-stopped";
    public static final String NOT_RESTORED = "token-not-restored";
    public static final String REGISTRATION_UNCOVERED = "registration-uncovered";
    public static final String DATACENTER_UNCHECKED = "datacenter-unchecked";

    public static final Set<String> OVERRULABLE =
            Set.of(DATACENTER_UNCHECKED, TRIAL_DAMAGE, GRANTS_CHANGED, REGISTRATION_UNCOVERED);

    /** A stored pause may have no list. */
    public Pause {
        missed = List.copyOf(requireNonNullElse(missed, List.of()));
    }

    Pause(String code, String message, String hint) {
        this(code, message, hint, List.of());
    }

    public boolean canBeOverruled() {
        return OVERRULABLE.contains(code);
    }

    Pause adding(String words) {
        return new Pause(code, message + "; " + words, hint, missed);
    }
}
