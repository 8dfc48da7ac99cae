package dev.keyturn.ui.session;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Deadline;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.rotation.InterruptedTrials;
import dev.keyturn.ui.common.BackgroundTask;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Restores a token that is deleted on trial with nobody watching, as soon as the window knows of it and until that succeeds. */
final class TrialRestorer {
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(5);

    private final Workspace workspace;
    private final Runnable changed;
    private final BackgroundTask restoring = new BackgroundTask();
    private Deadline nextTry = Deadline.after(Duration.ZERO);

    TrialRestorer(Workspace workspace, Runnable changed) {
        this.workspace = workspace;
        this.changed = changed;
    }

    void lookAt(List<FollowedProcedure> procedures) {
        if (!restoring.running().get()
                && nextTry.hasPassed()
                && procedures.stream()
                        .filter(FollowedProcedure::needsAttention)
                        .flatMap(FollowedProcedure::parts)
                        .anyMatch(
                                each -> each.status().journal() instanceof Rotation rotation && rotation.isOnTrial())) {
            InterruptedTrials trials = workspace.rotations().interruptedTrials();
            restoring.run(() -> FanOut.forEach(trials.all(), trials::restore), changed, failure -> {
                Logger.getLogger(TrialRestorer.class.getName())
                        .log(Level.WARNING, "a token could not be restored yet", failure);
                nextTry = Deadline.after(BETWEEN_TRIES);
            });
        }
    }
}
