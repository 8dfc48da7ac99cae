package dev.keyturn.store;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.store.file.Envelope;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.store.file.PassphraseKey;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.store.file.StateFolder;
import dev.keyturn.store.file.WorkFactor;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The unlocked preferences. Any number of threads and processes may use one folder at once and lose no update. */
public final class Preferences implements Sections {
    private final PreferencesFiles files;
    private final ManifestWatch watch;
    private final Restorer restorer;
    private final WriteObserver writes;
    private final WriteGroups groups = new WriteGroups();
    private volatile Snapshot latest;
    private volatile @Nullable Author author;
    private volatile boolean committing;
    private volatile Optional<String> spareWarning = Optional.empty();
    private volatile Consumer<String> warnings = text -> {};
    private volatile long lastWrite = System.nanoTime();

    private Preferences(PreferencesFiles files, WriteObserver writes, Snapshot first) {
        this.files = files;
        this.watch = new ManifestWatch(files.folder.database());
        this.restorer = new Restorer(files, this::knownKey);
        this.writes = writes;
        this.latest = first;
    }

    /** Unlocks the preferences. It creates them where the folder has none of their files, and migrates format 1. */
    public static Preferences open(StateFolder folder, Secret passphrase, WorkFactor workIfNew, WriteObserver writes) {
        PreferencesFiles files = new PreferencesFiles(folder);
        return restorer(files, passphrase).offering(() -> {
            Snapshot first =
                    files.hasHeader() ? unlock(folder, passphrase) : establish(files, passphrase, workIfNew, writes);
            Preferences preferences = new Preferences(files, writes, first);
            preferences.mendSpare();
            return preferences;
        });
    }

    /** Mends damaged preferences from a sound copy. Returns where the damaged file is kept, if there was one. */
    public static Optional<Path> restoreSpare(StateFolder folder, Secret passphrase, Instant now) {
        PreferencesFiles files = new PreferencesFiles(folder);
        try (FileLease lock = files.lock()) {
            return restorer(files, passphrase).restore(now);
        }
    }

    public StateFolder folder() {
        return files.folder;
    }

    /** Names the author of the changes that follow. */
    public void actAs(Author next) {
        author = next;
    }

    /** The listener is told, now or later, when writes begin to succeed without their spare copy. It must not block. */
    public void onWarning(Consumer<String> listener) {
        warnings = listener;
        spareWarning.ifPresent(listener);
    }

    @Override
    public <T> T get(Section<T> section) {
        return restorer.offering(() -> newest().get(section));
    }

    @Override
    public <T> Optional<T> find(Table<T> table, String key) {
        return restorer.offering(() -> newest().find(table, key));
    }

    @Override
    public <T> List<T> all(Table<T> table) {
        return restorer.offering(() -> newest().all(table));
    }

    /** Applies a change to the newest content, under the lock. It is on disk when this returns. */
    public void update(Consumer<Transaction> change) {
        // The wait for a turn counts, or those in line would each wait their whole time, one after another.
        Deadline deadline = Deadline.after(PreferencesFiles.LOCK_PATIENCE);
        restorer.offering(() -> {
            groups.apply(() -> openForWriting(deadline), change);
            return true;
        });
    }

    /** Tells whether this process has written nothing for that long. */
    public boolean isQuietFor(Duration time) {
        return System.nanoTime() - lastWrite >= time.toNanos();
    }

    public <T> T read(CacheFile<T> file) {
        return file.read(folder(), restorer.offering(this::current).fileKey);
    }

    /** A failure to write is only logged, since the file can be made again. */
    public <T> void change(CacheFile<T> file, UnaryOperator<T> change) {
        Optional<FileLease> held = FileLease.acquire(folder().lockFile(file.name()), Duration.ofSeconds(30));
        if (held.isPresent()) {
            try (FileLease lock = held.get()) {
                file.write(folder(), restorer.offering(this::current).fileKey, change.apply(read(file)));
            }
        }
    }

    /** Throws unless this is the passphrase now. It also follows a change made by another process. */
    public synchronized void verify(Secret passphrase) {
        latest = restorer(files, passphrase).offering(() -> load(envelope -> envelope.unlock(passphrase)));
    }

    /**
     * Encrypts both copies under a new salt and new keys, each in one transaction.
     *
     * @param alongside runs under the same lock, and may refuse by throwing
     */
    public void changePassphrase(Secret next, WorkFactor work, Consumer<Transaction> alongside) {
        PassphraseKey key = PassphraseKey.fresh(next, work);
        try (FileLease lock = files.lock()) {
            restorer.offering(() -> {
                Transaction draft = new Transaction(current(), author);
                alongside.accept(draft);
                CacheFile.removeAll(folder());
                return writes.around("preferences", () -> commit(Snapshot.changeOf(draft, key)));
            });
        }
    }

    private static Restorer restorer(PreferencesFiles files, Secret passphrase) {
        return new Restorer(files, envelope -> envelope.unlock(passphrase));
    }

    private static Snapshot unlock(StateFolder folder, Secret passphrase) {
        return Snapshot.read(folder.database(), envelope -> envelope.unlock(passphrase), new Rows());
    }

    private static Snapshot establish(
            PreferencesFiles files, Secret passphrase, WorkFactor work, WriteObserver writes) {
        StateFolder folder = files.folder;
        if (!folder.hasPreferences()) {
            Snapshot empty = Snapshot.empty(folder.database(), PassphraseKey.fresh(passphrase, work));
            try (FileLease lock = files.lock()) {
                if (!folder.hasPreferences()) {
                    files.database.create(empty, "");
                    files.writeHeader();
                    return empty;
                }
            }
        }
        try (FileLease lock = files.lock()) {
            return files.hasHeader() ? unlock(folder, passphrase) : Migration.run(files, passphrase, writes);
        }
    }

    /** A crash between the two writes leaves the spare behind, perhaps with a secret that has since been erased. */
    private void mendSpare() {
        if (!files.spareEquals(latest)) {
            try (FileLease lock = files.lock()) {
                Snapshot current = current();
                if (!files.spareEquals(current)) {
                    spareWarning = files.renewSpare(current);
                }
            }
        }
    }

    private WriteGroups.Opening openForWriting(Deadline deadline) {
        FileLease lock = files.lock(deadline.remaining());
        try {
            return new WriteGroups.Opening(lock, new Transaction(current(), author), draft -> {
                writes.around("preferences", () -> commit(Snapshot.changeOf(draft)));
            });
        } catch (RuntimeException | Error e) {
            lock.close();
            throw e;
        }
    }

    /** Nobody else can write meanwhile, so this process's readers take what is in memory and do not wait for the disk. */
    private synchronized Snapshot commit(Snapshot.Change change) {
        latest = change.before();
        committing = true;
        try {
            files.database.write(change);
            latest = change.apply();
            boolean told = spareWarning.isPresent();
            spareWarning = files.writeSpare(change);
            spareWarning.filter(text -> !told).ifPresent(warnings);
            lastWrite = System.nanoTime();
            return latest;
        } finally {
            committing = false;
        }
    }

    private Transaction newest() {
        return groups.pending().orElseGet(() -> new Transaction(current(), author));
    }

    private Snapshot current() {
        return committing || isUnchanged() ? latest : reread();
    }

    private boolean isUnchanged() {
        return files.hasHeader() && watch.stillHas(latest.manifest);
    }

    private synchronized Snapshot reread() {
        if (!isUnchanged()) {
            latest = load(this::knownKey);
        }
        return latest;
    }

    private Snapshot load(Function<Envelope, PassphraseKey> keys) {
        if (!files.hasHeader()) {
            // This throws for anything but a sound file of format 1.
            files.formatOne();
            throw new KeyturnException(
                    ErrorCode.STATE_FOLDER,
                    folder().preferences() + " was replaced by a file of format 1",
                    "start Keyturn again");
        }
        return Snapshot.read(folder().database(), keys, latest.rows);
    }

    private PassphraseKey knownKey(Envelope envelope) {
        PassphraseKey key = latest.fileKey;
        if (!envelope.fits(key)) {
            throw new PreferencesException(
                    ErrorCode.PASSPHRASE_CHANGED,
                    "the passphrase was changed by another Keyturn",
                    "unlock again with the new one");
        }
        return key;
    }
}
