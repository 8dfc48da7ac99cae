package dev.keyturn.rotation;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.tokens.Holder;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks what the administrator brings to an unfinished rotation, and journals it. A refusal changes nothing. */
final class Continuation {
    private Continuation() {}

    static void begin(Run run, Resumption change) {
        Rotation rotation = run.now();
        rotation.requireSameCluster(run.cluster().identity());
        Pause pause = rotation.pause();
        Terms amended = rotation.terms().amended(change);
        Terms terms = change.overrule() && pause != null && pause.code().equals(Pause.REGISTRATION_UNCOVERED)
                ? amended.amended(
                        new Resumption(List.of(), List.of(), Set.of(Blocker.Code.REGISTRATION_UNCOVERED), null, false))
                : amended;
        List<Delivery> added = added(run, change, terms);
        List<Delivery> confirmed = change.confirmed().stream()
                .map(label -> confirmable(rotation, added, label))
                .toList();
        if (change.overrule() && (pause == null || !pause.canBeOverruled())) {
            throw new BadInputException(
                    "rotation " + rotation.id() + " did not pause for anything that can be accepted",
                    "resume it without that");
        }
        boolean acceptsGrants =
                change.overrule() && pause != null && pause.code().equals(Pause.GRANTS_CHANGED);
        run.commit(
                edit -> {
                    edit.pause = null;
                    edit.terms = terms;
                    edit.differenceAccepted |= acceptsGrants;
                    // A holder that is named again is served again: its process may have missed the first delivery.
                    edit.deliveries.removeIf(each -> added.stream().anyMatch(each::isSamePlace));
                    edit.deliveries.addAll(added);
                    edit.deliveries.sort(
                            Comparator.comparing(each -> each.holder().kind()));
                    confirmed.stream()
                            .filter(each -> !each.isSettled())
                            .forEach(each -> edit.delivery(
                                    each.ended(Outcome.of(Delivery.Result.CONFIRMED, "you confirmed it"), true)));
                    if (change.overrule() && edit.baseline != null) {
                        edit.baseline = edit.baseline.excusingBlamed();
                    }
                },
                run.activity(
                        "rotation-resumed",
                        "Resumed the rotation of " + rotation.quotedTitle() + summary(change, pause)));
    }

    private static List<Delivery> added(Run run, Resumption change, Terms terms) {
        if (change.added().isEmpty()) {
            return List.of();
        }
        Findings findings = new Findings();
        // The checks ask Consul what a token may do, so they need one that exists.
        WholeToken live = run.now().isExposed() ? run.incoming() : run.outgoing();
        Secret other =
                run.now().isExposed() ? run.outgoing().secret() : run.incoming().secret();
        List<Delivery> deliveries = new Planner(run.around).checkHolders(change.added(), live, other, findings);
        List<Blocker> open = Findings.open(findings.blockers, terms.accepted());
        if (!open.isEmpty()) {
            throw new BlockedException(open);
        }
        return deliveries.stream()
                .map(each ->
                        run.now().deliveries().stream().anyMatch(known -> known.isSamePlace(each) && known.touched())
                                ? each.begun()
                                : each)
                .toList();
    }

    private static Delivery confirmable(Rotation rotation, List<Delivery> added, String label) {
        if (!rotation.issued()) {
            throw new BadInputException(
                    "the new token has not been issued, so no holder can have it", "resume first, without confirming");
        }
        List<Delivery> candidates = Stream.concat(added.stream(), rotation.deliveries().stream())
                .filter(each -> each.holder().kind() == Holder.Kind.MANUAL
                        || each.result() == Delivery.Result.FAILED
                        || each.result() == Delivery.Result.CONFIRMED)
                .filter(each -> each.holder().kind() != Holder.Kind.KEYTURN)
                .toList();
        return candidates.stream()
                .filter(each -> each.holder().toString().equals(label.strip())
                        || (each.holder().kind() == Holder.Kind.MANUAL
                                && each.holder().argument().equals(label.strip())))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "'" + label + "' is neither a manual nor a failed holder of rotation " + rotation.id(),
                        candidates.isEmpty()
                                ? "it has none"
                                : "these are: "
                                        + PlainText.few(candidates.stream()
                                                .map(each -> each.holder().toString())
                                                .toList())));
    }

    private static String summary(Resumption change, @Nullable Pause pause) {
        return (change.added().isEmpty()
                        ? ""
                        : "; added "
                                + PlainText.few(change.added().stream()
                                        .map(Holder::toString)
                                        .toList()))
                + (change.confirmed().isEmpty() ? "" : "; confirmed " + PlainText.few(change.confirmed()))
                + (change.overrule() && pause != null ? "; accepted " + pause.code() : "");
    }
}
