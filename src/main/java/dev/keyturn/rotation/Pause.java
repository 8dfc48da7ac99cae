package dev.keyturn.rotation;

/** Why a rotation stopped short of its end. */
public record Pause(String code, String message, String hint) {
    public static final String MANUAL = "manual-holder";
    public static final String HOLDER_FAILED = "holder-failed";
    public static final String TRIAL_DAMAGE = "trial-damage";
    public static final String GRANTS_CHANGED = "grants-changed";
    public static final String NOT_RESTORED = "token-not-restored";

    public boolean canBeOverruled() {
        return code.equals(TRIAL_DAMAGE) || code.equals(GRANTS_CHANGED);
    }
}
