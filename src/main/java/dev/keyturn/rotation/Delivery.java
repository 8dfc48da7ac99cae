package dev.keyturn.rotation;

import dev.keyturn.cluster.NodeId;
import dev.keyturn.tokens.Holder;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One place's part in a rotation.
 *
 * @param node the agent, for a slot
 * @param touched journalled before the first write: the place may have the incoming secret
 * @param failure the code of its last failure, or empty
 */
public record Delivery(
        Holder holder, @Nullable NodeId node, Result result, String detail, boolean touched, String failure) {
    /** How far the place is known to be. */
    public enum Result {
        PENDING,
        /** The server showed the incoming token at work. */
        PROVEN,
        /** Written, but its use is unknown. */
        DELIVERED,
        /** The administrator said so. */
        CONFIRMED,
        FAILED;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Delivery pending(Holder holder, @Nullable NodeId node) {
        return new Delivery(holder, node, Result.PENDING, "", false, "");
    }

    public boolean isSettled() {
        return result != Result.PENDING && result != Result.FAILED;
    }

    boolean isSamePlace(Delivery other) {
        return holder.equals(other.holder) && Objects.equals(node, other.node);
    }

    Delivery begun() {
        return new Delivery(holder, node, Result.PENDING, "", true, "");
    }

    Delivery ended(Outcome outcome, boolean stillTouched) {
        return new Delivery(holder, node, outcome.result(), outcome.detail(), stillTouched, outcome.failure());
    }
}
