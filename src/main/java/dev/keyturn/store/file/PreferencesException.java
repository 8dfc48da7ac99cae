package dev.keyturn.store.file;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import java.nio.file.Path;

/** The preferences cannot be opened. They are left exactly as they were. */
public final class PreferencesException extends KeyturnException {
    private final boolean spareOffered;

    public PreferencesException(ErrorCode code, String message, String hint, boolean spareOffered) {
        super(code, message, hint);
        this.spareOffered = spareOffered;
    }

    public static PreferencesException damaged(Path file, String how) {
        return new PreferencesException(
                ErrorCode.DAMAGED,
                file + " is damaged: " + how,
                "there is no sound spare copy; restore the file from a backup",
                false);
    }

    public PreferencesException offeringSpare() {
        String restore = "the spare copy is sound: put it in place with 'keyturn preferences restore'";
        return new PreferencesException(
                code(),
                getMessage(),
                code() == ErrorCode.NEWER_FORMAT ? hint() + "; if no newer one has run here, " + restore : restore,
                true);
    }

    public boolean spareOffered() {
        return spareOffered;
    }
}
