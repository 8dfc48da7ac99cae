package dev.keyturn.store;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.store.file.Envelope;
import dev.keyturn.store.file.PassphraseKey;
import dev.keyturn.store.file.PreferencesException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Finds the way back from damage, and takes it when asked. */
record Restorer(PreferencesFiles files, Function<Envelope, PassphraseKey> keys) {

    /** A repair puts a sound copy in place. It keeps what that replaces under the path, and returns where it went. */
    private interface Repair {
        Optional<Path> apply(Path aside);
    }

    /** Runs the work, and where that meets damage which could be mended, says so in the error. */
    <T> T offering(Supplier<T> work) {
        try {
            return work.get();
        } catch (PreferencesException e) {
            throw !e.spareOffered() && isDamage(e) && isMendable() ? e.offeringSpare() : e;
        }
    }

    /** The caller holds the lock. */
    Optional<Path> restore(Instant now) {
        try {
            offering(this::check);
        } catch (PreferencesException e) {
            if (!e.spareOffered()) {
                throw e;
            }
            return repair().apply(files.folder.path().resolve("preferences.damaged-" + now.toEpochMilli()));
        }
        throw new KeyturnException(
                ErrorCode.NOT_DAMAGED, files.folder.preferences() + " is sound", "there is nothing to restore");
    }

    private Object check() {
        return files.hasHeader() ? sound(files.folder.database()) : plaintext(files.formatOne());
    }

    /** Damage to the version's bytes looks like a newer format, and only the checksum tells them apart. */
    private boolean isDamage(PreferencesException failure) {
        return failure.code() == ErrorCode.DAMAGED
                || !PreferencesFiles.read(files.folder.preferences())
                        .map(Envelope::hasSoundChecksum)
                        .orElse(false);
    }

    private boolean isMendable() {
        try {
            repair();
            return true;
        } catch (KeyturnException e) {
            return e instanceof PreferencesException refusal && needsAnotherPassphrase(refusal);
        }
    }

    /** The database itself comes first, unless it is only a migration's copy of a file that may have been written since. */
    private Repair repair() {
        if (!files.hasHeader()
                && (files.database.origin().isEmpty() || formatOneSpare().isEmpty())) {
            try {
                sound(files.folder.database());
                return this::replaceHeader;
            } catch (PreferencesException e) {
                if (needsAnotherPassphrase(e)) {
                    throw e;
                }
            }
        }
        return formatOneSpare().map(this::fromFormatOne).orElseGet(this::fromDatabase);
    }

    private Repair fromDatabase() {
        Snapshot spare = sound(files.folder.spare());
        return aside -> {
            Path database = Path.of(aside + ".db");
            boolean moved = files.database.moveTo(database);
            files.database.create(spare, "");
            Optional<Path> header = files.hasHeader() ? Optional.empty() : replaceHeader(aside);
            return moved ? Optional.of(database) : header;
        };
    }

    /** The next opening migrates it, and sets aside any database that it finds. */
    private Repair fromFormatOne(byte[] spare) {
        plaintext(new Envelope(files.folder.spare(), spare));
        return aside -> {
            Optional<Path> kept = keepHeader(aside);
            PreferencesFiles.write(files.folder.preferences(), spare);
            return kept;
        };
    }

    private Optional<Path> replaceHeader(Path aside) {
        Optional<Path> kept = keepHeader(aside);
        files.writeHeader();
        return kept;
    }

    private Optional<Path> keepHeader(Path aside) {
        return PreferencesFiles.read(files.folder.preferences()).map(bytes -> {
            PreferencesFiles.write(aside, bytes);
            return aside;
        });
    }

    /** Returns the spare if it is a file of format 1, which SQLite refuses. */
    private Optional<byte[]> formatOneSpare() {
        try {
            files.spare.checkStructure();
            return Optional.empty();
        } catch (PreferencesException e) {
            return PreferencesFiles.read(files.folder.spare()).filter(Envelope::hasSoundChecksum);
        }
    }

    private Snapshot sound(Path file) {
        new Database(file).checkStructure();
        return Snapshot.read(file, keys, new Rows()).verified();
    }

    private JsonNode plaintext(Envelope envelope) {
        return StoredJson.sections(files.folder.preferences(), envelope.open(keys.apply(envelope)));
    }

    private static boolean needsAnotherPassphrase(PreferencesException failure) {
        return failure.code() == ErrorCode.WRONG_PASSPHRASE || failure.code() == ErrorCode.PASSPHRASE_CHANGED;
    }
}
