package dev.keyturn.preferences;

import dev.keyturn.base.KeyturnException;
import java.nio.file.Path;
import java.util.Locale;

/** The preferences cannot be opened. They are left exactly as they were. */
public final class PreferencesException extends KeyturnException {
    /** Why not. */
    public enum Reason {
        WRONG_PASSPHRASE,
        PASSPHRASE_CHANGED,
        DAMAGED,
        NEWER_FORMAT
    }

    private final Reason reason;
    private final boolean spareOffered;

    PreferencesException(Reason reason, String message, String hint, boolean spareOffered) {
        super(reason.name().toLowerCase(Locale.ROOT).replace('_', '-'), message, hint);
        this.reason = reason;
        this.spareOffered = spareOffered;
    }

    static PreferencesException damaged(Path file, String how) {
        return new PreferencesException(
                Reason.DAMAGED,
                file + " is damaged: " + how,
                "there is no sound spare copy; restore the file from a backup",
                false);
    }

    PreferencesException offeringSpare() {
        String restore = "the spare copy is sound: put it in place with 'keyturn preferences restore'";
        return new PreferencesException(
                reason,
                getMessage(),
                reason == Reason.NEWER_FORMAT ? hint() + "; if no newer one has run here, " + restore : restore,
                true);
    }

    public Reason reason() {
        return reason;
    }

    public boolean spareOffered() {
        return spareOffered;
    }
}
