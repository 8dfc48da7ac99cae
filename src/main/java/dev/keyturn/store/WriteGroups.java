package dev.keyturn.store;

import dev.keyturn.base.Futures;
import dev.keyturn.store.file.FileLease;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets the changes that wait during one write share the next. Each is made on its own thread, one after another, and the last
 * in line writes for all.
 */
final class WriteGroups {
    private static final int MOST_CHANGES = 256;

    private final ReentrantLock turn = new ReentrantLock(true);
    private @Nullable Group open;

    /** Holds the newest content, under the lock that keeps other processes out, and the way to write it. */
    record Opening(FileLease lock, Transaction content, Consumer<Transaction> write) {}

    private static final class Group {
        final Opening opening;
        final CompletableFuture<Boolean> written = new CompletableFuture<>();
        Transaction content;
        int changes;

        Group(Opening opening) {
            this.opening = opening;
            this.content = opening.content();
        }

        private boolean write() {
            try (FileLease lock = opening.lock()) {
                if (!content.equals(opening.content())) {
                    opening.write().accept(content);
                }
                return true;
            }
        }
    }

    /** It is on disk when this returns. A change that throws leaves the others of its group alone. */
    void apply(Supplier<Opening> opening, Consumer<Transaction> change) {
        if (turn.isHeldByCurrentThread()) {
            throw new IllegalStateException("an update inside an update");
        }
        Group group;
        turn.lock();
        try {
            group = open == null ? new Group(opening.get()) : open;
            open = group;
            try {
                Transaction draft = group.content.copy();
                change.accept(draft);
                group.content = draft.isChanged() ? draft : group.content;
            } finally {
                if (++group.changes == MOST_CHANGES || !turn.hasQueuedThreads()) {
                    open = null;
                    Futures.complete(group.written, group::write);
                }
            }
        } finally {
            turn.unlock();
        }
        Futures.join(group.written);
    }

    /** Inside a change, returns what those before it in its group have made of the content. */
    Optional<Transaction> pending() {
        return turn.isHeldByCurrentThread() ? Optional.ofNullable(open).map(group -> group.content) : Optional.empty();
    }
}
