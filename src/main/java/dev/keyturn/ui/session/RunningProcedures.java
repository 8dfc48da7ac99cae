package dev.keyturn.ui.session;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.Caller;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.procedure.model.TrialProgress;
import dev.keyturn.store.Author;
import dev.keyturn.ui.common.BackgroundTask;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.application.Platform;
import org.jspecify.annotations.Nullable;

/** The rotations that this window drives. They outlive the page that started them, and the window's lock. */
public final class RunningProcedures {

    /** Redrawing more often would only take the processor from the work. */
    private static final Executor SHORTLY =
            CompletableFuture.delayedExecutor(150, TimeUnit.MILLISECONDS, Platform::runLater);

    private final Set<Drive> running = ConcurrentHashMap.newKeySet();
    private final Procedures procedures;
    private final Runnable changed;
    private final Consumer<Runnable> reloadThen;

    private final class Drive implements ProgressListener {
        final Cancellation cancellation = new Cancellation();
        final CompletableFuture<Boolean> ended = new CompletableFuture<>();
        final AtomicBoolean drawPending = new AtomicBoolean();
        final Consumer<String> identified;

        /** Holds the newest status of the procedure and of each of its members, by ID. */
        final Map<String, Status> latest = new ConcurrentHashMap<>();

        volatile String leadId;

        /** A pass takes one procedure after another. */
        volatile boolean ofPass;

        volatile String doing = "";
        volatile @Nullable TrialProgress trial;

        Drive(String leadId, Consumer<String> identified) {
            this.leadId = leadId;
            this.identified = identified;
        }

        @Override
        public void changed(Status status) {
            latest.put(status.id(), status);
            if (trial != null && latest.values().stream().noneMatch(Status::isExposed)) {
                trial = null;
            }
            if (ofPass) {
                boolean stopped = status.isFinished() || status.pause() != null || status.state() == State.WAITING;
                leadId = stopped && !status.isMember() ? "" : status.journal().leadId();
            } else if (leadId.isEmpty()) {
                leadId = status.journal().leadId();
                Platform.runLater(() -> identified.accept(leadId));
            }
            draw();
        }

        @Override
        public void doing(String status) {
            doing = status;
            draw();
        }

        @Override
        public void watching(TrialProgress progress) {
            trial = progress;
            draw();
        }

        /** A thousand agents reporting at once cost one redraw. */
        private void draw() {
            if (!drawPending.getAndSet(true)) {
                SHORTLY.execute(() -> {
                    drawPending.set(false);
                    changed.run();
                });
            }
        }
    }

    RunningProcedures(Procedures procedures, Runnable changed, Consumer<Runnable> reloadThen) {
        this.procedures = procedures;
        this.changed = changed;
        this.reloadThen = reloadThen;
    }

    /** Starts a plan. Its ID is told once it is in the journal. */
    public void start(Plan plan, Author author, Consumer<String> identified, Consumer<KeyturnException> refused) {
        Drive drive = new Drive("", identified);
        run(
                drive,
                () -> procedures.start(
                        plan, Resumption.AS_IT_IS.watched().by(new Caller(author, null)), drive, drive.cancellation),
                refused);
    }

    public void resume(Journal<?> journal, Resumption change, Consumer<KeyturnException> refused) {
        Drive drive = new Drive(journal.leadId(), id -> {});
        run(drive, () -> procedures.resume(journal.id(), change.watched(), drive, drive.cancellation), refused);
    }

    public void rollBack(Journal<?> journal, Consumer<KeyturnException> refused) {
        Drive drive = new Drive(journal.leadId(), id -> {});
        run(
                drive,
                () -> procedures.rollback(journal.id(), Resumption.AS_IT_IS.watched(), drive, drive.cancellation),
                refused);
    }

    /** Runs a pass over the schedules, whose procedures are followed and paused like any other. Returns what stops it. */
    Cancellation pass(
            BiConsumer<ProgressListener, Cancellation> pass, Runnable done, Consumer<KeyturnException> failed) {
        Drive drive = new Drive("", id -> {});
        drive.ofPass = true;
        run(drive, () -> pass.accept(drive, drive.cancellation), done, failed);
        return drive.cancellation;
    }

    private void run(Drive drive, Supplier<Status> work, Consumer<KeyturnException> refused) {
        run(drive, () -> drive.changed(work.get()), () -> {}, refused);
    }

    private void run(Drive drive, Runnable work, Runnable done, Consumer<KeyturnException> refused) {
        running.add(drive);
        changed.run();
        // The live record stays until the stored one has been read, so that the view never steps back.
        Runnable retire = () -> reloadThen.accept(() -> {
            running.remove(drive);
            changed.run();
            done.run();
        });
        Runnable driving = () -> {
            try {
                work.run();
            } finally {
                drive.ended.complete(true);
            }
        };
        new BackgroundTask().run(driving, retire, failure -> {
            retire.run();
            refused.accept(failure);
        });
    }

    public void pause(String id) {
        running.stream().filter(drive -> drive.leadId.equals(id)).forEach(drive -> drive.cancellation.cancel());
    }

    public boolean isBusy() {
        return running.stream().anyMatch(drive -> !drive.ended.isDone() && !(drive.ofPass && drive.leadId.isEmpty()));
    }

    /** Pauses them all, and blocks until each has put back what it had removed. */
    public void pauseAllAndWait() {
        running.forEach(drive -> drive.cancellation.cancel());
        running.forEach(drive -> drive.ended.join());
    }

    /** Returns the stored procedure with what this window knows of it, if this window is at work on it. */
    FollowedProcedure overlay(FollowedProcedure stored) {
        return running.stream()
                .filter(drive -> drive.leadId.equals(stored.id()))
                .findFirst()
                .map(drive -> new FollowedProcedure(
                        stored.status().updated(drive.latest),
                        FollowedProcedure.Driver.THIS_WINDOW,
                        drive.doing,
                        drive.trial))
                .orElse(stored);
    }
}
