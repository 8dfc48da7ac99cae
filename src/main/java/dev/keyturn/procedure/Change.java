package dev.keyturn.procedure;

import dev.keyturn.store.Transaction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * A change of a journal, which the engine writes together with its own.
 *
 * @param alongside changes other parts of the preferences in the same write, and may refuse by throwing
 * @param remark ends the sentence in the activity log
 */
public record Change<J>(UnaryOperator<J> edit, Consumer<Transaction> alongside, String remark) {
    public static <J> Change<J> none() {
        return of(UnaryOperator.identity());
    }

    public static <J> Change<J> of(UnaryOperator<J> edit) {
        return new Change<>(edit, draft -> {}, "");
    }

    public Change<J> with(Consumer<Transaction> more) {
        return new Change<>(edit, alongside.andThen(more), remark);
    }

    public Change<J> remarking(String words) {
        return new Change<>(edit, alongside, words);
    }
}
