package dev.keyturn.token.rotation;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Deals what the administrator brings to a batch among the rotations that it concerns. */
record BatchShares(String batch, Map<NodeId, Node> nodes) {
    /** Throws if some part of it concerns none. */
    Map<Rotation, Resumption> of(Resumption change, List<Rotation> begun) {
        Map<Rotation, Resumption> shares = new LinkedHashMap<>();
        begun.forEach(each -> shares.put(each, shareOf(change, each, begun.size())));
        if (!change.added().isEmpty()
                && shares.values().stream().allMatch(share -> share.added().isEmpty())) {
            throw new BadInputException(
                    "it is not clear which of the wave's tokens those holders have",
                    "resume that token's own rotation with them, then the batch");
        }
        String hint = "'keyturn rotation show " + batch + "' lists them";
        for (String label : change.confirmed()) {
            if (shares.values().stream().noneMatch(share -> share.confirmed().contains(label))) {
                throw new BadInputException(
                        "'" + label + "' is neither a manual nor a failed holder of this batch", hint);
            }
        }
        for (Holder holder : change.dismissed()) {
            if (shares.values().stream().noneMatch(share -> share.dismissed().contains(holder))) {
                throw new BadInputException(holder + " is not a holder that this batch is waiting for", hint);
            }
        }
        return shares;
    }

    private Resumption shareOf(Resumption change, Rotation member, int among) {
        List<Node> own = member.deliveries().stream()
                .flatMap(each -> Stream.ofNullable(each.node()))
                .distinct()
                .flatMap(node -> Stream.ofNullable(nodes.get(node)))
                .toList();
        List<Holder> added = change.added().stream()
                .flatMap(holder -> (among == 1 && !holder.isTemplate()) || wasFoundFor(member, holder)
                        ? Stream.of(holder)
                        : holder.nodes().isEmpty() && !holder.isTemplate()
                                ? Stream.<Holder>empty()
                                : own.stream().flatMap(node -> holder.forOwner(node).stream()))
                .distinct()
                .toList();
        List<String> confirmed = change.confirmed().stream()
                .filter(label -> member.issued()
                        && member.deliveries().stream()
                                .anyMatch(
                                        each -> ResumeChange.isConfirmable(each) && ResumeChange.isCalled(each, label)))
                .toList();
        Pause pause = member.pause();
        Set<ErrorCode> overruled =
                pause != null && change.overruled().contains(pause.code()) ? change.overruled() : Set.of();
        List<Holder> dismissed = change.dismissed().stream()
                .filter(holder -> wasFoundFor(member, holder))
                .toList();
        return new Resumption(
                added,
                dismissed,
                confirmed,
                change.accepted(),
                overruled,
                change.trial(),
                null,
                change.nodes(),
                change.attended(),
                change.caller());
    }

    /** The search names the token of what it finds. A trial's damage does not, since the whole wave was deleted. */
    private static boolean wasFoundFor(Rotation member, Holder holder) {
        Pause pause = member.pause();
        return pause != null
                && Pause.ALSO_BLOCKERS.contains(pause.code())
                && pause.missed().contains(holder);
    }
}
