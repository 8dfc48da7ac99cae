package dev.keyturn.store.file;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * An exclusive claim on a lock file, among threads and processes alike. It ends when its process dies. The system's lock
 * is not enough, so it goes with a {@link LeaseOwner}.
 */
public final class FileLease implements AutoCloseable {
    // Closing any descriptor of a file drops the whole process's POSIX locks on it, so a second claimant in this
    // process must be turned away before it opens the file.
    private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;
    private final LeaseOwner owner;
    private final AtomicBoolean open = new AtomicBoolean(true);

    private FileLease(Path file, FileChannel channel, LeaseOwner owner) {
        this.owner = owner;
        this.file = file;
        this.channel = channel;
    }

    /** Returns nothing if somebody else still holds it when the patience runs out. */
    public static Optional<FileLease> acquire(Path lockFile, Duration patience) {
        Deadline deadline = Deadline.after(patience);
        try {
            Path folder = AtomicFiles.folderOf(lockFile);
            AtomicFiles.createPrivateFolder(folder);
            Path file = folder.toRealPath().resolve(lockFile.getFileName());
            Optional<FileLease> lease = attempt(file);
            while (lease.isEmpty() && !deadline.hasPassed()) {
                Cancellation.never()
                        .pause(Duration.ofMillis(ThreadLocalRandom.current().nextInt(2, 15)));
                lease = attempt(file);
            }
            return lease;
        } catch (IOException e) {
            throw new KeyturnException(
                    ErrorCode.STATE_FOLDER,
                    "cannot lock " + lockFile + ": " + InputFiles.reason(e),
                    "make the folder writable, or choose another with KEYTURN_HOME",
                    e);
        }
    }

    private static Optional<FileLease> attempt(Path file) throws IOException {
        if (!HELD_HERE.add(file)) {
            return Optional.empty();
        }
        FileChannel channel = null;
        boolean held = false;
        try {
            channel = AtomicFiles.openPrivate(file, StandardOpenOption.CREATE);
            LeaseOwner owner = LeaseOwner.of(file);
            held = channel.tryLock() != null && owner.claim();
            return held ? Optional.of(new FileLease(file, channel, owner)) : Optional.empty();
        } finally {
            if (!held) {
                release(file, channel);
            }
        }
    }

    private static void release(Path file, @Nullable FileChannel channel) throws IOException {
        try {
            if (channel != null) {
                channel.close();
            }
        } finally {
            HELD_HERE.remove(file);
        }
    }

    @Override
    public void close() {
        if (open.getAndSet(false)) {
            try (Closeable lock = () -> release(file, channel)) {
                owner.release();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
