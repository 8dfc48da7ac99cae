package dev.keyturn.base;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Results that one thread works out and others wait for. */
public final class Futures {
    private Futures() {}

    /** Does the work on this thread. Whatever it throws goes to those who join. */
    @SuppressWarnings("FutureReturnValueIgnored") // It is the same future.
    public static <T> void complete(CompletableFuture<T> result, Supplier<T> work) {
        result.completeAsync(work, Runnable::run);
    }

    /** Throws what the work threw. An interrupt does not end the wait. */
    public static <T> T join(CompletableFuture<T> result) {
        try {
            return result.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    /** Starts work that cannot be interrupted on a thread of its own, so that the caller can stop waiting for it. */
    public static <T> CompletableFuture<T> start(String name, Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> Threads.start(name, task));
    }
}
