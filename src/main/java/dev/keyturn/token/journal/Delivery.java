package dev.keyturn.token.journal;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.token.holder.Holder;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One place's part in a rotation.
 *
 * @param node null for a holder that is not on one
 * @param touched journalled before the first write: the place may have the incoming secret
 * @param failure the code of its last failure, if it has one
 * @param awaited journalled before a command: how many instances of each service have to be passing after it
 * @param restarted journalled before a restart: the processes that it has to end
 * @param displaced journalled before a slot is overwritten: another token that it had, which a rollback puts back. Empty for none that works
 */
public record Delivery(
        Holder holder,
        @Nullable NodeId node,
        Result result,
        String detail,
        boolean touched,
        @Nullable ErrorCode failure,
        Map<String, Integer> awaited,
        @Nullable Secret displaced,
        Set<String> restarted) {
    /** A stored delivery may have no counts and no processes. */
    public Delivery {
        awaited = Map.copyOf(requireNonNullElse(awaited, Map.of()));
        restarted = Set.copyOf(requireNonNullElse(restarted, Set.of()));
    }

    public static Delivery pending(Holder holder, @Nullable NodeId node) {
        return new Delivery(holder, node, Result.PENDING, "", false, null, Map.of(), null, Set.of());
    }

    public boolean isSettled() {
        return result != Result.PENDING && result != Result.FAILED;
    }

    public Json json() {
        return new Json()
                .put("holder", holder.toString())
                .put("result", result.word())
                .put("code", failure)
                .put("detail", detail.isEmpty() ? null : detail);
    }

    public boolean isSamePlace(Delivery other) {
        return holder.equals(other.holder) && Objects.equals(node, other.node);
    }

    public Delivery begun() {
        return new Delivery(holder, node, Result.PENDING, "", true, null, awaited, displaced, restarted);
    }

    /** Returns it as a rollback begins it, for which no restart has happened yet. */
    public Delivery turnedBack() {
        return begun().restarting(Set.of());
    }

    public Delivery restarting(Set<String> processes) {
        return new Delivery(holder, node, result, detail, touched, failure, awaited, displaced, processes);
    }

    public Delivery awaiting(Map<String, Integer> counts) {
        return new Delivery(holder, node, result, detail, touched, failure, counts, displaced, restarted);
    }

    public Delivery displacing(@Nullable Secret other) {
        return new Delivery(holder, node, result, detail, touched, failure, awaited, other, restarted);
    }

    public Delivery ended(DeliveryOutcome outcome, boolean stillTouched) {
        return new Delivery(
                holder,
                node,
                outcome.result(),
                outcome.detail(),
                stillTouched,
                outcome.failure(),
                outcome.result() == Result.FAILED ? awaited : Map.of(),
                displaced,
                outcome.result() == Result.FAILED ? restarted : Set.of());
    }
}
