package dev.keyturn.ui.session;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.procedure.Journal;
import dev.keyturn.procedure.Plan;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.ProgressListener;
import dev.keyturn.procedure.Resumption;
import dev.keyturn.procedure.Status;
import dev.keyturn.procedure.TrialProgress;
import dev.keyturn.ui.common.BackgroundTask;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.application.Platform;
import org.jspecify.annotations.Nullable;

/** The rotations that this window drives. They outlive the page that started them, and the window's lock. */
public final class RunningProcedures {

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
            if (leadId.isEmpty()) {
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
                Platform.runLater(() -> {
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
    public void start(Plan plan, Consumer<String> identified, Consumer<KeyturnException> refused) {
        Drive drive = new Drive("", identified);
        run(drive, () -> procedures.start(plan, Resumption.AS_IT_IS.watched(), drive, drive.cancellation), refused);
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

    private void run(Drive drive, Supplier<Status> work, Consumer<KeyturnException> refused) {
        running.add(drive);
        changed.run();
        // The live record stays until the stored one has been read, so that the view never steps back.
        Runnable retire = () -> reloadThen.accept(() -> {
            running.remove(drive);
            changed.run();
        });
        Runnable driving = () -> {
            try {
                drive.changed(work.get());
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
        return running.stream().anyMatch(drive -> !drive.ended.isDone());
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
