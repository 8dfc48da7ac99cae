package dev.keyturn.store;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.store.file.Envelope;
import dev.keyturn.store.file.PassphraseKey;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.store.file.WorkFactor;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** An export is one section in a file of format 1, under a password of its own. */
public final class EncryptedExport {
    private EncryptedExport() {}

    public static <T> byte[] seal(Section<T> section, T value, Secret password, WorkFactor work) {
        return Envelope.seal(PassphraseKey.fresh(password, work), StoredJson.write(Map.of(section.name(), value)));
    }

    /** Returns nothing if the password is wrong. */
    public static <T> Optional<T> open(Section<T> section, byte[] bytes, String source, Secret password) {
        Path name = Path.of(source);
        try {
            Envelope envelope = new Envelope(name, bytes);
            return Optional.of(StoredJson.section(name, envelope.open(envelope.unlock(password)), section));
        } catch (PreferencesException e) {
            if (e.code() == ErrorCode.WRONG_PASSPHRASE) {
                return Optional.empty();
            }
            throw e.code() == ErrorCode.NEWER_FORMAT
                    ? new BadInputException(source + " was written by a newer Keyturn", "upgrade Keyturn")
                    : new BadInputException(
                            source + " is not an export of Keyturn's, or is damaged",
                            "have it exported again, and send it as a binary file");
        }
    }
}
