package dev.keyturn.net;

import dev.keyturn.base.KeyturnException;
import java.util.Optional;
import java.util.function.Supplier;

/** Runs work for which an expected failure only means that there is no answer. */
public final class Attempt {
    private Attempt() {}

    public static <R> Optional<R> of(Supplier<R> work) {
        try {
            return Optional.of(work.get());
        } catch (KeyturnException e) {
            return Optional.empty();
        }
    }
}
