package dev.keyturn.token.rotation;

import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Status;
import java.util.List;

/** What is said of a rotation or a batch in its grace period, and the ways out of that. */
record GraceWait(Status status, boolean oldRevoked) {
    Status.Outcome outcome() {
        return oldRevoked
                ? new Status.Outcome(
                        "The holders have the new token.",
                        "The old one has been revoked, so there is nothing to wait for, and no way back.")
                : new Status.Outcome(
                        "The holders have the new token, and the old one still works.",
                        status.due()
                                .map(time -> "The trial is due at " + PlainText.time(time)
                                        + ". The open window or 'keyturn schedule run' starts it.")
                                .orElse("The trial waits for your approval."));
    }

    List<String> advice() {
        return List.of(outcome().text(), "To end the wait now: " + approval().asCommand());
    }

    List<OpenAction> actions() {
        return oldRevoked ? List.of(approval()) : List.of(approval(), OpenAction.rollBack(status.id()));
    }

    private OpenAction approval() {
        return OpenAction.of(OpenAction.Type.APPROVE, status.id(), "End the wait…")
                .ranked(OpenAction.Rank.PRIMARY)
                .asking(
                        oldRevoked
                                ? new OpenAction.Question(
                                        "Finish the rotation now?",
                                        "Keyturn checks that the holders still have the new token. The old one has been revoked, so there is no trial.",
                                        "Finish")
                                : new OpenAction.Question(
                                        "End the grace period now?",
                                        "Keyturn checks the holders again, and then deletes the old token on trial.",
                                        "Start the trial"));
    }
}
