package dev.keyturn.store;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.store.file.Envelope;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.store.file.StateFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The header, the database and the spare on disk. Whoever writes any of them holds the lock. */
public final class PreferencesFiles {
    static final Duration LOCK_PATIENCE = Duration.ofSeconds(60);
    static final int FORMAT = 2;
    private static final byte[] HEADER = Envelope.bare(FORMAT);

    final StateFolder folder;
    final Database database;
    final Database spare;

    PreferencesFiles(StateFolder folder) {
        this.folder = folder;
        this.database = new Database(folder.database());
        this.spare = new Database(folder.spare());
    }

    FileLease lock() {
        return lock(LOCK_PATIENCE);
    }

    FileLease lock(Duration patience) {
        return FileLease.acquire(folder.lockFile("preferences"), patience).orElseThrow(PreferencesFiles::busy);
    }

    boolean hasHeader() {
        try (InputStream in = Files.newInputStream(folder.preferences())) {
            return Arrays.equals(in.readNBytes(HEADER.length + 1), HEADER);
        } catch (IOException e) {
            return false;
        }
    }

    void writeHeader() {
        write(folder.preferences(), HEADER);
    }

    /** Returns the file of format 1 that stands in the header's place, and throws if it is anything else. */
    Envelope formatOne() {
        byte[] bytes = read(folder.preferences())
                .orElseThrow(() -> PreferencesException.damaged(folder.preferences(), "the file is missing"));
        return new Envelope(folder.preferences(), bytes, FORMAT);
    }

    /** The change has taken effect already. Returns the warning if the spare cannot follow. */
    Optional<String> writeSpare(Snapshot.Change change) {
        try {
            spare.write(change);
            return Optional.empty();
        } catch (KeyturnException e) {
            return renewSpare(change.after());
        }
    }

    boolean spareEquals(Snapshot snapshot) {
        try {
            Snapshot copy = Snapshot.read(folder.spare(), envelope -> snapshot.fileKey, snapshot.rows);
            return Arrays.equals(copy.manifest, snapshot.manifest);
        } catch (KeyturnException e) {
            return false;
        }
    }

    /** Returns the warning if it cannot be written. The rows are opened first, so that a tampered one never replaces the spare's. */
    Optional<String> renewSpare(Snapshot snapshot) {
        snapshot.verified();
        try {
            spare.create(snapshot, "");
            return Optional.empty();
        } catch (KeyturnException e) {
            Logger.getLogger(PreferencesFiles.class.getName()).log(Level.WARNING, "the spare was not written", e);
            // An older one would bring erased secrets or an old passphrase back.
            boolean stale = Files.isRegularFile(folder.spare())
                    && !folder.spare().toFile().delete();
            return Optional.of("the preferences are saved, but "
                    + (stale ? "their spare copy is out of date" : "have no spare copy") + ": " + e.getMessage());
        }
    }

    /** Returns nothing if the file is missing. */
    static Optional<byte[]> read(Path file) {
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        try {
            return Optional.of(InputFiles.read(file));
        } catch (BadInputException e) {
            throw new KeyturnException(ErrorCode.STATE_FOLDER, e.getMessage(), e.hint(), e);
        }
    }

    public static void write(Path file, byte[] bytes) {
        try {
            AtomicFiles.write(file, bytes);
        } catch (IOException e) {
            throw cannot("write", file, InputFiles.reason(e), e);
        }
    }

    static KeyturnException cannot(String verb, Path file, String reason, Exception cause) {
        return new KeyturnException(
                ErrorCode.STATE_FOLDER,
                "cannot " + verb + " " + file + ": " + reason,
                "free some space or fix the folder's permissions, then try again",
                cause);
    }

    static KeyturnException busy() {
        return new KeyturnException(
                ErrorCode.PREFERENCES_BUSY,
                "another Keyturn has held the preferences for a minute",
                "end or resume that process, then try again");
    }
}
