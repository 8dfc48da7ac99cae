package dev.keyturn.procedure;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Transaction;
import dev.keyturn.store.file.FileLease;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs a procedure that is over in moments, and that is started afresh if it fails. It has the engine's lock and activity
 * log, but no journal to resume: each of its steps looks at the cluster first.
 */
public record ShortProcedure(
        Preferences preferences, Clock clock, String cluster, Procedure.SharedLock lock, Duration patience) {
    /** Runs work that logs its own changes. */
    public <T> T run(Supplier<T> work) {
        try (FileLease lease = new ProcedureLocks(preferences.folder()).claim(lock, patience)) {
            return work.get();
        }
    }

    /**
     * Runs the work between two entries of the activity log, whose codes start with the kind.
     *
     * @param what follows "Began to" and "Could not"
     * @param work returns the sentence that tells of its result
     * @param alongside is written together with the last entry, if the work succeeds
     */
    public String run(String kind, String what, Supplier<String> work, Consumer<Transaction> alongside) {
        return run(() -> {
            preferences.update(entry(kind + "-started", "Began to " + what));
            try {
                String result = work.get();
                preferences.update(alongside.andThen(entry(kind + "-done", result)));
                return result;
            } catch (RuntimeException | Error e) {
                String reason = e instanceof KeyturnException ? e.getMessage() : "Keyturn had an internal error";
                preferences.update(entry(kind + "-failed", "Could not " + what + ": " + reason));
                throw e;
            }
        });
    }

    private Consumer<Transaction> entry(String action, String message) {
        return draft -> Activity.add(draft, new Activity.Entry(clock.instant(), cluster, action, message, null));
    }
}
