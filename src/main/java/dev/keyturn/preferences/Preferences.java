package dev.keyturn.preferences;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The unlocked preferences. Any number of threads and processes may use one folder at once and lose no update. */
public final class Preferences implements Sections {
    private final StateFolder folder;
    private final PreferencesFiles files;
    private final WriteObserver writes;
    private final WriteGroups groups = new WriteGroups();
    private volatile Snapshot latest;
    private volatile Consumer<String> warnings = text -> {};
    private volatile long lastWrite = System.nanoTime();

    /** What was last read or written. */
    private static final class Snapshot {
        final FileKey key;
        final byte[] header;
        final Draft content;

        /** What went wrong with its spare; empty if nothing did. */
        Optional<String> warning = Optional.empty();

        Snapshot(FileKey key, byte[] sealed, Draft content) {
            this.key = key;
            this.header = Arrays.copyOf(sealed, Envelope.HEADER_BYTES);
            this.content = content;
        }
    }

    private Preferences(StateFolder folder, WriteObserver writes, Snapshot first) {
        this.folder = folder;
        this.files = new PreferencesFiles(folder);
        this.writes = writes;
        this.latest = first;
    }

    /** Unlocks the preferences, or creates them where the folder has neither the file nor its spare. */
    public static Preferences open(StateFolder folder, Secret passphrase, WorkFactor workIfNew, WriteObserver writes) {
        PreferencesFiles files = new PreferencesFiles(folder);
        if (!folder.hasPreferences()) {
            FileKey key = FileKey.fresh(passphrase, workIfNew);
            try (Lease lock = files.lock()) {
                if (!folder.hasPreferences()) {
                    return new Preferences(folder, writes, save(files, key, Draft.empty()));
                }
            }
        }
        byte[] sealed = files.offeringSpare(files::read);
        Preferences preferences = new Preferences(
                folder, writes, files.offeringSpare(() -> unlock(folder.preferences(), sealed, passphrase)));
        if (!files.spareEquals(sealed)) {
            // A crash between the two writes left the spare behind, perhaps with a secret that has since been erased.
            try (Lease lock = files.lock()) {
                Snapshot current = preferences.current();
                preferences.latest = save(files, current.key, current.content);
            }
        }
        return preferences;
    }

    /** Puts the spare in the place of a damaged file. Returns where the damaged one is kept, if there was one. */
    public static Optional<Path> restoreSpare(StateFolder folder, Secret passphrase, Instant now) {
        PreferencesFiles files = new PreferencesFiles(folder);
        try (Lease lock = files.lock()) {
            try {
                files.offeringSpare(() -> unlock(folder.preferences(), files.read(), passphrase));
            } catch (PreferencesException e) {
                if (!e.spareOffered()) {
                    throw e;
                }
                Snapshot spare = unlock(folder.spare(), files.readSpare(), passphrase);
                Optional<Path> aside = files.setAside(now);
                save(files, spare.key, spare.content);
                return aside;
            }
        }
        throw new KeyturnException("not-damaged", folder.preferences() + " is sound", "there is nothing to restore");
    }

    public StateFolder folder() {
        return folder;
    }

    /** The listener is told, now or later, when writes begin to succeed without their spare copy. It must not block. */
    public void onWarning(Consumer<String> listener) {
        warnings = listener;
        latest.warning.ifPresent(listener);
    }

    /** The section as it stands on disk now. */
    @Override
    public <T> T get(Section<T> section) {
        return newest().get(section);
    }

    @Override
    public <T> Optional<T> find(Table<T> table, String key) {
        return newest().find(table, key);
    }

    @Override
    public <T> List<T> all(Table<T> table) {
        return newest().all(table);
    }

    private Draft newest() {
        return groups.pending().orElseGet(() -> current().content);
    }

    /** Applies a change to the newest content, under the lock. It is on disk when this returns. */
    public void update(Consumer<Draft> change) {
        // The wait for a turn counts, or those in line would each wait their whole time, one after another.
        Deadline deadline = Deadline.after(PreferencesFiles.LOCK_PATIENCE);
        groups.apply(() -> openForWriting(deadline), change);
    }

    /** Whether this process has written nothing for that long. */
    public boolean isQuietFor(Duration time) {
        return System.nanoTime() - lastWrite >= time.toNanos();
    }

    private WriteGroups.Opening openForWriting(Deadline deadline) {
        Lease lock = files.lock(deadline.remaining());
        try {
            Snapshot current = current();
            return new WriteGroups.Opening(lock, current.content, draft -> {
                writes.around("preferences", () -> replace(current.key, draft));
            });
        } catch (RuntimeException | Error e) {
            lock.close();
            throw e;
        }
    }

    public <T> T read(SideFile<T> file) {
        return file.read(folder, current().key);
    }

    /** A failure to write is only logged, since the file can be made again. */
    public <T> void change(SideFile<T> file, UnaryOperator<T> change) {
        Lease.acquire(folder.lockFile(file.name()), Duration.ofSeconds(30)).ifPresent(lock -> {
            try (lock) {
                file.write(folder, current().key, change.apply(read(file)));
            }
        });
    }

    /** Throws unless this is the file's passphrase now. Also follows a change made by another process. */
    public synchronized void verify(Secret passphrase) {
        latest = files.offeringSpare(() -> unlock(folder.preferences(), files.read(), passphrase));
    }

    /**
     * Encrypts both copies under a new salt and key.
     *
     * @param alongside runs under the same lock, and may refuse by throwing
     */
    public void changePassphrase(Secret next, WorkFactor work, Consumer<Draft> alongside) {
        FileKey key = FileKey.fresh(next, work);
        try (Lease lock = files.lock()) {
            Draft draft = current().content.copy();
            alongside.accept(draft);
            SideFile.removeAll(folder);
            writes.around("preferences", () -> replace(key, draft));
        }
    }

    /** A reader that meets the new file waits for this, and so neither decrypts it again nor tries an old key on it. */
    private synchronized Snapshot replace(FileKey key, Draft content) {
        Optional<String> told = latest.warning;
        latest = save(files, key, content);
        latest.warning.filter(text -> told.isEmpty()).ifPresent(warnings);
        lastWrite = System.nanoTime();
        return latest;
    }

    private Snapshot current() {
        Snapshot known = latest;
        return files.startsWith(known.header) ? known : files.offeringSpare(this::reread);
    }

    private synchronized Snapshot reread() {
        if (files.startsWith(latest.header)) {
            return latest;
        }
        FileKey key = latest.key;
        byte[] sealed = files.read();
        Envelope envelope = new Envelope(folder.preferences(), sealed);
        if (!envelope.fits(key)) {
            throw new PreferencesException(
                    PreferencesException.Reason.PASSPHRASE_CHANGED,
                    "the passphrase was changed by another Keyturn",
                    "unlock again with the new one",
                    false);
        }
        Snapshot fresh = new Snapshot(key, sealed, Draft.decode(folder.preferences(), envelope.open(key)));
        latest = fresh;
        return fresh;
    }

    private static Snapshot unlock(Path file, byte[] sealed, Secret passphrase) {
        Envelope envelope = new Envelope(file, sealed);
        FileKey key = envelope.unlock(passphrase);
        return new Snapshot(key, sealed, Draft.decode(file, envelope.open(key)));
    }

    private static Snapshot save(PreferencesFiles files, FileKey key, Draft content) {
        byte[] sealed = Envelope.seal(key, content.encode());
        Snapshot saved = new Snapshot(key, sealed, content);
        saved.warning = files.write(sealed);
        return saved;
    }
}
