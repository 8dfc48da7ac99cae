package dev.keyturn.rotation;

import dev.keyturn.base.Cancellation;
import dev.keyturn.net.FanOut;
import java.util.List;

/** Restores the tokens that are deleted on trial with nobody watching, as after a crash. */
public final class InterruptedTrials {
    private final Rotations rotations;

    InterruptedTrials(Rotations rotations) {
        this.rotations = rotations;
    }

    /** One for each rotation or batch. A deletion that was never to be watched is not on trial. */
    public List<Rotation> all() {
        return Rotation.mostUrgentOfEach(rotations.records().all().stream()
                        .filter(Rotation::isOnTrial)
                        .toList())
                .stream()
                .filter(each -> !rotations.isDriven(each))
                .toList();
    }

    /** Restores its token, or those of its batch, and leaves it paused. Returns the outcome in words, and throws if it fails. */
    public String restore(Rotation interrupted) {
        String id = interrupted.leadId();
        return rotations.connected(id, interrupted.cluster(), around -> {
            interrupted.requireSameCluster(around.cluster().identity());
            List<Run> runs = rotations.records().all().stream()
                    .filter(each -> each.leadId().equals(id) && each.isOnTrial())
                    .map(each -> new Run(around, each, RotationListener.NONE, Cancellation.never()))
                    .toList();
            String outcome = Restoration.words(
                    interrupted.outgoing(), !Restoration.once(runs).isEmpty() || runs.isEmpty());
            Pause pause =
                    new Pause("stopped", "its trial was interrupted; " + outcome, "resume to start the trial afresh");
            FanOut.forEach(runs, run -> Drive.pause(run, pause, List.of()));
            return outcome;
        });
    }
}
