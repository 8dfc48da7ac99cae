package dev.keyturn.token.rotation;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Result;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.ManualHolder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The ways out of a token rotation's pause.
 *
 * @param id is what to resume: the rotation, or its batch
 */
record Remedies(Rotation rotation, String id) {
    private static final int MOST_CONFIRMED = 5;

    private static final Map<ErrorCode, String> CONSEQUENCES = Map.of(
            ErrorCode.TRIAL_DAMAGE,
            "The trial starts afresh and ignores the damage that stopped it. Do this only if you know that the deleted token was not the cause.",
            ErrorCode.REGISTRATION_UNCOVERED,
            "What is still registered with the token freezes in the catalog once it is deleted. A trial pauses on that too.",
            ErrorCode.REQUESTS_DENIED,
            ErrorCode.REQUESTS_DENIED.consequence(),
            ErrorCode.GRANTS_CHANGED,
            "The holders end up with a token that does not have the same grants as the other one.",
            ErrorCode.DATACENTER_UNCHECKED,
            "The token is deleted although a datacenter could not be checked. Whatever has it there stops working once that datacenter is back.");

    /** Returns them in the order in which to try them. A resume that would only meet the same again is open, but is no remedy. */
    List<OpenAction> all() {
        Pause pause = requireNonNull(rotation.pause());
        boolean undoable = !rotation.reverse() && !rotation.terms().revoked();
        OpenAction resume = OpenAction.of(
                OpenAction.Type.RESUME,
                id,
                rotation.terms().revoked() && !rotation.issued() ? "Issue a new token" : "Resume");
        List<OpenAction> actions = new ArrayList<>();
        if (pause.code() == ErrorCode.MANUAL_HOLDER) {
            actions.add(OpenAction.of(OpenAction.Type.COPY_SECRET, rotation.id(), "")
                    .ranked(OpenAction.Rank.REMEDY));
            actions.add(confirming(each -> !each.isSettled() && each.holder() instanceof ManualHolder));
        } else if (pause.needsRollback()) {
            actions.add(resume);
        } else if (!rotation.hasIncomingToken() && pause.needsHolder()) {
            actions.add(resume.ranked(OpenAction.Rank.REMEDY));
            if (pause.takesDismissal()) {
                actions.add(OpenAction.of(OpenAction.Type.CONSENT, id, "Dismiss…")
                        .bringing(Resumption.choosing(List.of(), pause.missed()))
                        .ranked(OpenAction.Rank.REMEDY)
                        .asking(new OpenAction.Question(
                                "Delete the token all the same?",
                                "Whatever reads it from the places that were left out stops working.",
                                "Dismiss and resume")));
            }
        } else if (pause.needsHolder()) {
            actions.addAll(withHolders(pause, resume));
        } else {
            actions.add(resume.ranked(OpenAction.Rank.PRIMARY));
        }
        if (pause.code() == ErrorCode.HOLDER_FAILED) {
            actions.add(confirming(each -> each.result() == Result.FAILED));
        }
        Optional.ofNullable(CONSEQUENCES.get(pause.code()))
                .ifPresent(consequence -> actions.add(OpenAction.accept(id, pause.code(), consequence)));
        if (undoable) {
            actions.add(OpenAction.rollBack(id)
                    .ranked(
                            pause.needsRollback() || (!rotation.hasIncomingToken() && pause.needsHolder())
                                    ? OpenAction.Rank.PRIMARY
                                    : OpenAction.Rank.REMEDY));
        } else if (pause.needsRollback() && rotation.reverse()) {
            actions.add(OpenAction.of(OpenAction.Type.FORGET, id, "").ranked(OpenAction.Rank.REMEDY));
        }
        return actions;
    }

    /** In a batch, holders are added on the page of the member, and the batch can always be resumed. */
    List<OpenAction> ofBatch() {
        List<OpenAction> actions = new ArrayList<>();
        for (OpenAction action : all()) {
            boolean adds = action.type() == OpenAction.Type.ADD_HOLDER
                    && !action.label().isEmpty();
            actions.add(
                    adds
                            ? new OpenAction(
                                    OpenAction.Type.REVIEW,
                                    action.id(),
                                    "Fix the paused rotation…",
                                    action.resumption(),
                                    action.rank(),
                                    null)
                            : action);
        }
        if (actions.stream().noneMatch(each -> each.type() == OpenAction.Type.RESUME)) {
            actions.add(OpenAction.resume(id));
        }
        return actions;
    }

    private List<OpenAction> withHolders(Pause pause, OpenAction resume) {
        // The holders that a revocation serves unasked are down, and do not wait for a decision on the others.
        boolean waiting = pause.code() == ErrorCode.SUCCESSOR_UNDELIVERED
                && !rotation.terms().holders().isEmpty();
        String target = pause.code() == ErrorCode.REPLICATION_STOPPED ? rotation.id() : id;
        List<OpenAction> actions = new ArrayList<>();
        actions.add(resume.ranked(waiting ? OpenAction.Rank.PRIMARY : OpenAction.Rank.OPEN));
        actions.add(OpenAction.of(
                        OpenAction.Type.ADD_HOLDER,
                        target,
                        pause.takesDismissal() ? "Deliver or dismiss…" : "Add holder…")
                .bringing(Resumption.adding(pause.missed().stream()
                        .filter(holder -> !(holder instanceof ProcessHolder))
                        .toList()))
                .ranked(waiting ? OpenAction.Rank.REMEDY : OpenAction.Rank.PRIMARY));
        if (pause.takesDismissal()) {
            actions.add(OpenAction.of(OpenAction.Type.ADD_HOLDER, target, "")
                    .bringing(Resumption.choosing(List.of(), pause.missed()))
                    .ranked(OpenAction.Rank.REMEDY));
        }
        return actions;
    }

    private OpenAction confirming(Predicate<Delivery> wanted) {
        List<String> labels = rotation.deliveries().stream()
                .filter(wanted)
                .limit(MOST_CONFIRMED)
                .map(Delivery::holder)
                .map(holder -> holder instanceof ManualHolder ? holder.argument() : holder.toString())
                .toList();
        return OpenAction.of(OpenAction.Type.CONFIRM, id, "")
                .bringing(Resumption.confirming(labels))
                .ranked(OpenAction.Rank.REMEDY);
    }
}
