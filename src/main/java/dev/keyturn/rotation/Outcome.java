package dev.keyturn.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.procedure.Result;
import org.jspecify.annotations.Nullable;

/** What came of handing a secret to one place. */
record Outcome(Result result, String detail, @Nullable ErrorCode failure, Effect effect) {
    /** What the attempt left in the place. */
    enum Effect {
        WRITTEN,
        NOTHING_WRITTEN,
        /** Written, and then given the outgoing secret again. */
        TAKEN_BACK
    }

    static Outcome of(Result result, String detail) {
        return new Outcome(result, detail, null, Effect.WRITTEN);
    }

    static Outcome failed(KeyturnException why, Effect effect) {
        return new Outcome(Result.FAILED, why.messageAndHint(), why.code(), effect);
    }
}
