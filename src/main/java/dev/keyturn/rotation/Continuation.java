package dev.keyturn.rotation;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Unchecked;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.procedure.BlockedException;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.procedure.Result;
import dev.keyturn.tokens.Holder;
import java.util.ArrayList;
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
        Terms terms = change.overrule()
                        && pause != null
                        && Set.of(Pause.REGISTRATION_UNCOVERED, Pause.DATACENTER_UNCHECKED)
                                .contains(pause.code())
                ? amended.amended(
                        new Resumption(List.of(), List.of(), Set.of(Blocker.Code.named(pause.code())), null, false))
                : amended;
        // The successor of a revoked token goes to its remembered holders too.
        boolean owed = rotation.lacksSuccessor()
                || (terms.revoked() && rotation.deliveries().isEmpty());
        List<Unchecked> leftOut = new ArrayList<>();
        List<Delivery> added = added(run, owed ? terms.holders() : change.added(), change.added(), terms, leftOut);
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
                    if (rotation.lacksSuccessor()) {
                        edit.phase = Rotation.Phase.ISSUE;
                    }
                    if (owed) {
                        edit.unchecked.addAll(leftOut);
                    }
                    edit.terms = terms;
                    edit.differenceAccepted |= acceptsGrants;
                    // A holder that is named again is served again: its process may have missed the first delivery.
                    edit.deliveries.removeIf(each -> added.stream().anyMatch(each::isSamePlace));
                    edit.deliveries.addAll(added);
                    edit.deliveries.sort(
                            Comparator.comparing(each -> each.holder().kind()));
                    confirmed.stream()
                            .filter(each -> !each.isSettled())
                            .forEach(each ->
                                    edit.delivery(each.ended(Outcome.of(Result.CONFIRMED, "you confirmed it"), true)));
                    if (change.overrule() && edit.baseline != null) {
                        edit.baseline = edit.baseline.excusingBlamed();
                    }
                },
                run.activity(
                        "rotation-resumed",
                        "Resumed the rotation of " + rotation.quotedTitle() + summary(change, pause)));
    }

    /** {@code leftOut} gets the remembered holders whose nodes are gone. One that was named just now is refused instead. */
    private static List<Delivery> added(
            Run run, List<Holder> holders, List<Holder> named, Terms terms, List<Unchecked> leftOut) {
        if (holders.isEmpty()) {
            return List.of();
        }
        Findings findings = new Findings();
        // The checks ask Consul what a token may do, so they need one that exists.
        WholeToken live = run.now().isExposed() ? run.incoming() : run.outgoing();
        Secret other =
                run.now().isExposed() ? run.outgoing().secret() : run.incoming().secret();
        Planner planner = new Planner(run.around);
        // After a revocation every holder is down, so none waits for another's obstacle.
        List<Delivery> deliveries = terms.revoked()
                ? planner.expand(holders, live, other, findings)
                : planner.checkHolders(holders, live, other, findings);
        if (!terms.revoked()
                && deliveries.stream().anyMatch(each -> FederationChecks.isReplicationSlot(each.holder()))) {
            new FederationChecks(
                            run.cluster(),
                            Stream.concat(run.now().deliveries().stream(), deliveries.stream())
                                    .toList(),
                            findings)
                    .run(live, false);
        }
        List<Blocker> open = Blocker.open(findings.blockers, terms.accepted());
        if (terms.revoked() && open.stream().allMatch(blocker -> blocker.code() == Blocker.Code.UNKNOWN_NODE)) {
            open.forEach(blocker -> leftOut.add(new Unchecked("a remembered holder", blocker.message())));
            Findings ofNamed = new Findings();
            planner.expand(named, live, other, ofNamed);
            open = ofNamed.blockers;
        }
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
                .filter(Continuation::isConfirmable)
                .toList();
        return candidates.stream()
                .filter(each -> isCalled(each, label))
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

    static boolean isConfirmable(Delivery each) {
        return each.holder().kind() != Holder.Kind.KEYTURN
                && (each.holder().kind() == Holder.Kind.MANUAL
                        || each.result() == Result.FAILED
                        || each.result() == Result.CONFIRMED);
    }

    static boolean isCalled(Delivery each, String label) {
        return each.holder().toString().equals(label.strip())
                || (each.holder().kind() == Holder.Kind.MANUAL
                        && each.holder().argument().equals(label.strip()));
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
