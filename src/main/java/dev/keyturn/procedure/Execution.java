package dev.keyturn.procedure;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.procedure.model.Caller;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.PauseException;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.procedure.model.TrialProgress;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Transaction;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One procedure while this Keyturn is at work on it. An intent is on disk before the step that it announces. A result may
 * wait a second, because every step can be repeated if a crash loses its result.
 */
public final class Execution<J extends Journal<J>> {
    private static final Logger LOG = Logger.getLogger(Execution.class.getName());
    private static final Duration RESULT_INTERVAL = Duration.ofSeconds(1);

    private final Procedure<?, J> procedure;
    private final Preferences preferences;
    private final Clock clock;
    private final Cancellation cancellation;
    private final Resumption resumption;
    private final J atStart;

    /** A procedure and its members share this for as long as they run. */
    private final String drive;

    private final AtomicInteger waitingResults = new AtomicInteger();
    private volatile ProgressListener listener;
    private volatile J journal;
    private Deadline nextSave = Deadline.after(RESULT_INTERVAL);

    Execution(
            Procedure<?, J> procedure,
            Preferences preferences,
            Clock clock,
            J journal,
            Resumption resumption,
            ProgressListener listener,
            Cancellation cancellation,
            String drive) {
        this.procedure = procedure;
        this.drive = drive;
        this.preferences = preferences;
        this.clock = clock;
        this.atStart = journal;
        this.journal = journal;
        this.resumption = resumption;
        this.listener = listener;
        this.cancellation = cancellation;
    }

    /** Returns the execution of a part of this procedure, which has a journal of its own and runs under this one's lock. */
    public <M extends Journal<M>> Execution<M> member(Procedure<?, M> kind, M member, Supplier<String> prefix) {
        return new Execution<>(
                kind,
                preferences,
                clock,
                member,
                resumption,
                new ProgressListener() {
                    @Override
                    public void changed(Status status) {
                        listener.changed(status);
                    }

                    @Override
                    public void doing(String activity) {
                        listener.doing(prefix.get() + activity);
                    }

                    @Override
                    public void watching(TrialProgress trial) {
                        listener.watching(trial);
                    }
                },
                cancellation,
                drive);
    }

    public J journal() {
        return journal;
    }

    public J atStart() {
        return atStart;
    }

    /** Returns what the administrator brought to this execution. */
    public Resumption resumption() {
        return resumption;
    }

    public Cancellation cancellation() {
        return cancellation;
    }

    public Instant time() {
        return clock.instant();
    }

    public void doing(String activity) {
        listener.doing(activity);
    }

    public void watching(TrialProgress trial) {
        listener.watching(trial);
    }

    /** Makes the change now. It is on disk when this returns, and nothing has changed if this throws. */
    public synchronized void commit(Change<J> change) {
        commit(change, null);
    }

    /**
     * Notes a result. It is written with the next commit, or now if the last write was over a second ago. A failure to write
     * is left for that commit to report, so that it cannot keep a step from being undone.
     */
    public void record(UnaryOperator<J> result) {
        waitingResults.incrementAndGet();
        synchronized (this) {
            waitingResults.decrementAndGet();
            note(result);
        }
    }

    private void note(UnaryOperator<J> result) {
        journal = result.apply(journal);
        // The members of a batch share one store, and so one pace.
        if (nextSave.hasPassed() && preferences.isQuietFor(RESULT_INTERVAL)) {
            try {
                commit(Change.none());
                return;
            } catch (KeyturnException e) {
                LOG.log(Level.WARNING, "a result could not be journalled", e);
            }
        }
        // Drawing a thousand rows for each of a thousand results would cost more than the work, so the last in line
        // tells of all.
        if (waitingResults.get() == 0) {
            listener.changed(status());
        }
    }

    /** Returns an entry for the activity log, to be written alongside the change that it tells of. */
    public Consumer<Transaction> activity(String action, String message) {
        return draft -> Activity.add(
                draft,
                new Activity.Entry(
                        time(),
                        journal.cluster(),
                        action,
                        message,
                        journal.id(),
                        resumption.caller() == null ? null : resumption.caller().author()));
    }

    /** Runs a step, and returns the pause that its failure calls for. Not even running out of memory gets past this. */
    public Optional<Pause> attempt(Runnable step) {
        try {
            step.run();
            return Optional.empty();
        } catch (PauseException e) {
            return Optional.of(e.pause());
        } catch (KeyturnException e) {
            LOG.log(Level.INFO, "rotation " + journal.id() + " pauses", e);
            return Optional.of(new Pause(
                    e.code(), e.getMessage(), e.hint().isEmpty() ? "resume it when you are ready" : e.hint()));
        } catch (RuntimeException | Error e) {
            LOG.log(Level.SEVERE, "rotation " + journal.id() + " met a fault", e);
            return Optional.of(new Pause(
                    ErrorCode.INTERNAL_ERROR,
                    "Keyturn had an internal error",
                    "resume or roll back; the details are in "
                            + preferences.folder().log()));
        }
    }

    public void pause(Pause pause, Change<J> change) {
        move(Event.PAUSED, new Journal.Position(journal.reverse(), false, pause), change);
    }

    /** Records an event that leaves it where it is. */
    public void mark(Event event, Change<J> change) {
        move(event, new Journal.Position(journal.reverse(), journal.isFinished(), journal.pause()), change);
    }

    /** Returns the time after which no token may be deleted on trial, if there is one. */
    public Optional<Instant> closingTime() {
        return Optional.ofNullable(resumption.caller()).map(Caller::until);
    }

    public void resume(Change<J> change) {
        move(Event.RESUMED, new Journal.Position(journal.reverse(), false, null), change);
    }

    public void turnBack(Change<J> change) {
        move(Event.ROLLBACK_STARTED, new Journal.Position(true, false, null), change);
    }

    public void finish(Change<J> change) {
        move(
                journal.reverse() ? Event.ROLLED_BACK : Event.DONE,
                new Journal.Position(journal.reverse(), true, null),
                change);
    }

    void start(Change<J> change) {
        move(Event.STARTED, new Journal.Position(false, false, null), change);
    }

    void forget(String remark) {
        preferences.update(entry(Event.FORGOTTEN, journal, remark).andThen(draft -> {
            Records.keep(draft, procedure.status(journal, draft));
            procedure.remove(draft, journal);
        }));
    }

    Status status() {
        return procedure.status(journal, preferences);
    }

    void wrapListener(UnaryOperator<ProgressListener> wrap) {
        listener = wrap.apply(listener);
    }

    private synchronized void move(Event event, Journal.Position position, Change<J> change) {
        J next = change.edit().apply(journal).at(position, time());
        commit(
                new Change<>(before -> next, change.alongside().andThen(entry(event, next, change.remark())), ""),
                event);
    }

    private Consumer<Transaction> entry(Event event, J after, String remark) {
        return activity(procedure.action(event, after), procedure.message(event, after) + remark);
    }

    /** Evidence is written at each event and wherever a procedure stops, and not at each step, whose write it would double. */
    private synchronized void commit(Change<J> change, @Nullable Event event) {
        J next = change.edit().apply(journal);
        boolean stops = (next.isFinished() && !journal.isFinished())
                || (next.pause() != null && journal.pause() == null)
                || event == Event.WAITING;
        preferences.update(draft -> {
            change.alongside().accept(draft);
            procedure.save(draft, next);
            if (event != null || next.isFinished() || next.pause() != null) {
                Status status = procedure.status(next, draft);
                Records.keep(draft, status);
                if (stops) {
                    Records.tell(draft, status, time(), drive);
                }
            }
        });
        journal = next;
        nextSave = Deadline.after(RESULT_INTERVAL);
        listener.changed(status());
    }
}
