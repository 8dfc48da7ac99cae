package dev.keyturn.token.journal;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Result;
import org.jspecify.annotations.Nullable;

/** What came of handing a secret to one place. */
public record DeliveryOutcome(
        Result result, String detail, @Nullable ErrorCode failure, Effect effect) {
    /** What the attempt left in the place. */
    public enum Effect {
        WRITTEN,
        NOTHING_WRITTEN,
        /** It was written, and then given the outgoing secret again. */
        TAKEN_BACK
    }

    public static DeliveryOutcome of(Result result, String detail) {
        return new DeliveryOutcome(result, detail, null, Effect.WRITTEN);
    }

    public static DeliveryOutcome failed(KeyturnException why, Effect effect) {
        return new DeliveryOutcome(Result.FAILED, why.messageAndHint(), why.code(), effect);
    }
}
