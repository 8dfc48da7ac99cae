package dev.keyturn.procedure;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.preferences.Draft;
import dev.keyturn.preferences.Preferences;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * The record of one running procedure. An intent is on disk before the step it announces; a result may wait a
 * second, because every step can be repeated if a crash loses its result.
 */
public final class Journal<T> {
    private static final Duration RESULT_INTERVAL = Duration.ofSeconds(1);

    private final Preferences preferences;
    private final BiConsumer<Draft, T> store;
    private final Consumer<T> watcher;
    private volatile T current;

    private Deadline nextSave = Deadline.after(RESULT_INTERVAL);

    public Journal(Preferences preferences, T first, BiConsumer<Draft, T> store, Consumer<T> watcher) {
        this.preferences = preferences;
        this.current = first;
        this.store = store;
        this.watcher = watcher;
    }

    public T current() {
        return current;
    }

    public void commit(UnaryOperator<T> change) {
        commit(change, draft -> {});
    }

    /** Writes now, together with a change to other sections. If the write fails, nothing has changed. */
    public synchronized void commit(UnaryOperator<T> change, Consumer<Draft> alongside) {
        T next = change.apply(current);
        preferences.update(draft -> {
            alongside.accept(draft);
            store.accept(draft, next);
        });
        current = next;

        nextSave = Deadline.after(RESULT_INTERVAL);
        watcher.accept(next);
    }

    /**
     * Notes a result. It is written with the next commit, or now if the last write was over a second ago. A failure
     * to write is left for that commit to report, so that it cannot keep a step from being undone.
     */
    public synchronized void note(UnaryOperator<T> change) {
        current = change.apply(current);
        // The journals of a batch's wave share one file, and so one pace.
        if (nextSave.hasPassed() && preferences.isQuietFor(RESULT_INTERVAL)) {
            try {
                commit(UnaryOperator.identity());
                return;
            } catch (KeyturnException e) {
                Logger.getLogger(Journal.class.getName()).log(Level.WARNING, "a result could not be journalled", e);
            }
        }
        watcher.accept(current);
    }
}
