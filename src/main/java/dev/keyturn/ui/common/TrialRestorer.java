package dev.keyturn.ui.common;

import dev.keyturn.base.Deadline;
import dev.keyturn.net.FanOut;
import dev.keyturn.rotation.InterruptedTrials;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Restores a token that is deleted on trial with nobody watching, as soon as the window knows of it and until that succeeds. */
final class TrialRestorer {
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(5);

    private final Workspace workspace;
    private final Runnable changed;
    private final Job restoring = new Job();
    private Deadline nextTry = Deadline.after(Duration.ZERO);

    TrialRestorer(Workspace workspace, Runnable changed) {
        this.workspace = workspace;
        this.changed = changed;
    }

    void lookAt(List<Followed> procedures) {
        if (!restoring.running().get()
                && nextTry.hasPassed()
                && procedures.stream()
                        .filter(Followed::needsAttention)
                        .flatMap(Followed::parts)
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
