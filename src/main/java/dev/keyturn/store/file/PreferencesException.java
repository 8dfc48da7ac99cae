package dev.keyturn.store.file;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import java.nio.file.Path;

/** The preferences cannot be opened. They are left exactly as they were. */
public final class PreferencesException extends KeyturnException {
    private boolean spareOffered;

    public PreferencesException(ErrorCode code, String message, String hint) {
        super(code, message, hint);
    }

    public static PreferencesException newer(String message) {
        return new PreferencesException(ErrorCode.NEWER_FORMAT, message, "upgrade Keyturn");
    }

    public static PreferencesException damaged(Path file, String how) {
        return new PreferencesException(
                ErrorCode.DAMAGED,
                file + " is damaged: " + how,
                "there is no sound spare copy; restore the file from a backup");
    }

    public PreferencesException offeringSpare() {
        String restore = "the spare copy is sound: put it in place with 'keyturn preferences restore'";
        String hint =
                code() == ErrorCode.NEWER_FORMAT ? hint() + "; if no newer one has run here, " + restore : restore;
        PreferencesException offering = new PreferencesException(code(), getMessage(), hint);
        offering.spareOffered = true;
        return offering;
    }

    public boolean spareOffered() {
        return spareOffered;
    }
}
