package dev.keyturn.token.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.Event;
import dev.keyturn.procedure.Execution;
import dev.keyturn.token.journal.Grace;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.trial.FinalChecks;
import java.time.Instant;
import java.util.List;

/** Keeps the trial back while the holders take up the new secret. */
final class GracePeriod {
    private GracePeriod() {}

    /** Returns whether the trial of any of these has to wait. An old token that has been revoked helps no holder, so nothing waits for it. */
    static boolean holds(List<Rotation> rotations, RotationRecords records, Instant now) {
        return rotations.stream()
                .anyMatch(each ->
                        each.grace().filter(grace -> grace.holdsAt(now)).isPresent() && !records.hasLostOldToken(each));
    }

    static boolean holds(List<RotationRun> runs) {
        RotationRun first = runs.get(0);
        return holds(runs.stream().map(RotationRun::now).toList(), first.around.records(), first.time());
    }

    static void end(RotationRun run) {
        run.now().grace().ifPresent(grace -> run.commit(edit -> edit.terms = edit.terms.withGrace(grace.over())));
    }

    /** Starts the wait, unless it is running already. */
    static void begin(RotationRun run) {
        run.now()
                .grace()
                .filter(grace -> grace.since() == null)
                .ifPresent(grace -> run.execution.mark(
                        Event.WAITING, run.change(edit -> edit.terms = edit.terms.withGrace(grace.from(run.time())))));
    }

    /** Something may have taken the new secret out of a holder during the wait. That one needs the whole wait again, once it has been served. */
    static void checkAgain(RotationRun run) {
        Rotation rotation = run.now();
        Grace grace = rotation.terms().grace();
        if (grace == null || grace.since() == null || rotation.reverse() || rotation.phase() == Rotation.Phase.TRIAL) {
            return;
        }
        run.doing("Checking the holders again");
        try {
            FinalChecks.atEverything(run);
        } catch (KeyturnException e) {
            if (e.code() == ErrorCode.HOLDER_FAILED) {
                run.commit(edit -> edit.terms = edit.terms.withGrace(grace.afresh()));
            }
            throw e;
        }
    }

    static void approve(Execution<Rotation> execution) {
        execution
                .journal()
                .grace()
                .ifPresent(grace -> execution.mark(
                        Event.APPROVED,
                        Change.of(
                                rotation -> rotation.withTerms(rotation.terms().withGrace(grace.over())))));
    }
}
