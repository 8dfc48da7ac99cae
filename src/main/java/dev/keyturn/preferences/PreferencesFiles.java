package dev.keyturn.preferences;

import dev.keyturn.base.AtomicFiles;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The file and its spare on disk. */
final class PreferencesFiles {
    static final Duration LOCK_PATIENCE = Duration.ofSeconds(60);

    private final StateFolder folder;

    PreferencesFiles(StateFolder folder) {
        this.folder = folder;
    }

    Lease lock() {
        return lock(LOCK_PATIENCE);
    }

    Lease lock(Duration patience) {
        return Lease.acquire(folder.lockFile("preferences"), patience)
                .orElseThrow(() -> new KeyturnException(
                        "preferences-busy",
                        "another Keyturn has held the preferences for a minute",
                        "end or resume that process, then try again"));
    }

    byte[] read() {
        return read(folder.preferences())
                .orElseThrow(() -> PreferencesException.damaged(folder.preferences(), "the file is missing"));
    }

    /** Each write has a new nonce in its header, so an unchanged header means an unchanged file. */
    boolean startsWith(byte[] header) {
        try (InputStream in = Files.newInputStream(folder.preferences())) {
            return Arrays.equals(in.readNBytes(header.length), header);
        } catch (IOException e) {
            return false;
        }
    }

    /** The change has taken effect once the first file is written. Returns the warning if the spare then could not be. */
    Optional<String> write(byte[] sealed) {
        write(folder.preferences(), sealed);
        try {
            write(folder.spare(), sealed);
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

    boolean spareEquals(byte[] sealed) {
        try {
            return read(folder.spare())
                    .filter(spare -> Arrays.equals(spare, sealed))
                    .isPresent();
        } catch (KeyturnException e) {
            return false;
        }
    }

    /** Runs a read, and where it finds damage that the spare could mend, says so in the error. */
    <T> T offeringSpare(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (PreferencesException e) {
            throw spareCouldMend(e) ? e.offeringSpare() : e;
        }
    }

    byte[] readSpare() {
        return read(folder.spare())
                .orElseThrow(() -> PreferencesException.damaged(folder.spare(), "the file is missing"));
    }

    /** Keeps the damaged file under another name, and returns that name. */
    Optional<Path> setAside(Instant now) {
        Path aside = folder.path().resolve("preferences.damaged-" + now.toEpochMilli());
        return read(folder.preferences()).map(bytes -> {
            write(aside, bytes);
            return aside;
        });
    }

    private boolean spareCouldMend(PreferencesException failure) {
        Optional<byte[]> main = read(folder.preferences());
        boolean damaged = failure.reason() == PreferencesException.Reason.DAMAGED
                || !main.map(Envelope::hasSoundChecksum).orElse(false);
        return damaged
                && read(folder.spare())
                        .filter(Envelope::hasSoundChecksum)
                        .filter(spare -> !Arrays.equals(spare, main.orElse(new byte[0])))
                        .isPresent();
    }

    private static Optional<byte[]> read(Path file) {
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        try {
            return Optional.of(InputFiles.read(file));
        } catch (BadInputException e) {
            throw new KeyturnException("state-folder", e.getMessage(), e.hint(), e);
        }
    }

    private static void write(Path file, byte[] bytes) {
        try {
            AtomicFiles.write(file, bytes);
        } catch (IOException e) {
            throw new KeyturnException(
                    "state-folder",
                    "cannot write " + file + ": " + InputFiles.reason(e),
                    "free some space or mend the folder's permissions, then try again",
                    e);
        }
    }
}
