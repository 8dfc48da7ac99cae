package dev.keyturn.token.rotation;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.BlockedException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ManualHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.plan.ResumePlan;
import dev.keyturn.token.plan.ResumePlanner;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks what the administrator brings to an unfinished rotation, and says what that changes in its journal. A refusal changes nothing. */
final class ResumeChange {
    private ResumeChange() {}

    /** Resumes a rotation that is driven as part of something else. */
    static void begin(RotationRun run, Resumption change) {
        run.execution.resume(of(run, ResumePlanner.plan(run, change)));
    }

    static Change<Rotation> of(RotationRun run, ResumePlan plan) {
        Rotation rotation = run.now();
        Resumption change = plan.resumption();
        if (!plan.openBlockers().isEmpty()) {
            throw new BlockedException(plan.openBlockers());
        }
        List<Delivery> added = plan.deliveries().stream()
                .map(each -> remembering(rotation, each))
                .toList();
        List<Delivery> confirmed = change.confirmed().stream()
                .map(label -> confirmable(rotation, added, label))
                .toList();
        return run.change(edit -> {
                    edit.unchecked.addAll(plan.leftOut());
                    // A holder that is added needs the whole grace period too.
                    edit.terms = Optional.ofNullable(rotation.terms().grace())
                            .filter(grace -> !added.isEmpty())
                            .map(grace -> plan.terms().withGrace(grace.afresh()))
                            .orElse(plan.terms());
                    edit.differenceAccepted |= change.overruled().contains(ErrorCode.GRANTS_CHANGED);
                    // A holder that is named again is served again: its process may have missed the first delivery.
                    edit.deliveries.removeIf(each -> added.stream().anyMatch(each::isSamePlace)
                            || (!each.isSettled() && change.dismissed().contains(each.holder())));
                    edit.deliveries.addAll(added);
                    edit.deliveries.sort(
                            Comparator.comparing(each -> each.holder().kind()));
                    confirmed.stream()
                            .filter(each -> !each.isSettled())
                            .forEach(each -> edit.delivery(
                                    each.ended(DeliveryOutcome.of(Result.CONFIRMED, "you confirmed it"), true)));
                    if (change.overruled().contains(ErrorCode.TRIAL_DAMAGE) && edit.baseline != null) {
                        edit.baseline = edit.baseline.excusingBlamed();
                        edit.warnings.add("You accepted this as unrelated: "
                                + requireNonNull(rotation.pause()).message() + ".");
                    } else if (!added.isEmpty() && edit.baseline != null) {
                        edit.baseline = edit.baseline.explained();
                    }
                    if (!change.dismissed().isEmpty()) {
                        edit.notes.add("Not served, as you said: " + Holder.few(change.dismissed()) + ".");
                    }
                })
                .with(draft -> {
                    if (!added.isEmpty()) {
                        RotationRecords.explainDamageOfSiblings(draft, rotation);
                    }
                })
                .remarking(summary(change));
    }

    /** A place that is served again keeps what the journal knows of its first delivery. */
    private static Delivery remembering(Rotation rotation, Delivery again) {
        return rotation.deliveries().stream()
                .filter(known -> known.isSamePlace(again) && known.touched())
                .findFirst()
                .map(known -> again.begun().displacing(known.displaced()))
                .orElse(again);
    }

    private static Delivery confirmable(Rotation rotation, List<Delivery> added, String label) {
        if (!rotation.issued()) {
            throw new BadInputException(
                    "the new token has not been issued, so no holder can have it", "resume first, without confirming");
        }
        List<Delivery> candidates = Stream.concat(added.stream(), rotation.deliveries().stream())
                .filter(ResumeChange::isConfirmable)
                .toList();
        return candidates.stream()
                .filter(each -> isCalled(each, label))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "'" + label + "' is neither a manual nor a failed holder of rotation " + rotation.id(),
                        candidates.isEmpty()
                                ? "it has none"
                                : "these are: "
                                        + PlainText.few(
                                                candidates,
                                                each -> each.holder().toString())));
    }

    static boolean isConfirmable(Delivery each) {
        return !each.holder().equals(Holder.KEYTURN)
                && (each.holder() instanceof ManualHolder
                        || each.result() == Result.FAILED
                        || each.result() == Result.CONFIRMED);
    }

    static boolean isCalled(Delivery each, String label) {
        return each.holder().toString().equals(label.strip())
                || (each.holder() instanceof ManualHolder
                        && each.holder().argument().equals(label.strip()));
    }

    private static String summary(Resumption change) {
        List<String> accepted = Stream.concat(change.overruled().stream(), change.accepted().stream())
                .map(ErrorCode::word)
                .sorted()
                .toList();
        return (change.added().isEmpty() ? "" : "; added " + Holder.few(change.added()))
                + (change.dismissed().isEmpty() ? "" : "; dismissed " + Holder.few(change.dismissed()))
                + (change.confirmed().isEmpty() ? "" : "; confirmed " + PlainText.few(change.confirmed()))
                + (accepted.isEmpty() ? "" : "; accepted " + String.join(", ", accepted));
    }
}
