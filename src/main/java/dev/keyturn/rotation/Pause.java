package dev.keyturn.rotation;

import java.util.Set;

/** Why a rotation stopped short of its end. */
public record Pause(String code, String message, String hint) {
    public static final String MANUAL = "manual-holder";
    public static final String HOLDER_FAILED = "holder-failed";
    public static final String TRIAL_DAMAGE = "trial-damage";
    public static final String GRANTS_CHANGED = "grants-changed";
    public static final String NOT_RESTORED = "token-not-restored";

    public static final Set<String> OVERRULABLE = Set.of(TRIAL_DAMAGE, GRANTS_CHANGED);

    public boolean canBeOverruled() {
        return OVERRULABLE.contains(code);
    }
}
