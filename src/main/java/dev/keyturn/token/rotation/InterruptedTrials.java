package dev.keyturn.token.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.trial.Restoration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Restores the tokens that are deleted on trial with nobody watching, as after a crash. */
public record InterruptedTrials(Rotations rotations) {

    /** Returns one for each rotation or batch. A deletion that was never to be watched is not on trial. */
    public List<Rotation> all() {
        Set<String> leads = new HashSet<>();
        return rotations.records().unfinished().stream()
                .filter(each -> each.isOnTrial()
                        && leads.add(each.leadId())
                        && !rotations.procedures.isDriven(new RotationStatus(each)))
                .toList();
    }

    /** Restores its token, or those of its batch, and leaves it paused. Returns the outcome in words, and throws if it fails. */
    public String restore(Rotation interrupted) {
        String id = interrupted.leadId();
        return rotations.asking(
                interrupted.cluster(),
                around -> rotations.alone(around, interrupted, ProgressListener.NONE, lead -> {
                    interrupted.requireSameCluster(around.cluster().identity());
                    List<RotationRun> runs = rotations.records().unfinished().stream()
                            .filter(each -> each.leadId().equals(id) && each.isOnTrial())
                            .map(each ->
                                    new RotationRun(around, lead.execution.member(rotations.procedure, each, () -> "")))
                            .toList();
                    String outcome = Restoration.words(
                            interrupted.outgoing(), !Restoration.once(runs).isEmpty() || runs.isEmpty());
                    Pause pause = new Pause(
                            ErrorCode.STOPPED,
                            "its trial was interrupted; " + outcome,
                            "resume to start the trial afresh");
                    FanOut.forEach(runs, run -> RotationDriver.pause(run, pause, List.of()));
                    return outcome;
                }));
    }
}
