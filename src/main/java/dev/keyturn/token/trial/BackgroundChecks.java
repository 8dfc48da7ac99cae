package dev.keyturn.token.trial;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Futures;
import dev.keyturn.base.Threads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Does a trial's slow work on another thread, so that the trial never stops listening. One piece of work runs at a time. */
final class BackgroundChecks implements AutoCloseable {
    static final Duration GLANCE = Duration.ofMillis(50);

    private final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.named("trial-work"));
    private CompletableFuture<?> latest = CompletableFuture.completedFuture(true);

    /** Calls {@code listen} until the work has ended. If that throws, the work is asked to stop, but is not waited for. */
    <T> T during(Function<Cancellation, T> work, Runnable listen) {
        Cancellation own = new Cancellation();
        CompletableFuture<T> result = CompletableFuture.supplyAsync(() -> work.apply(own), thread);

        latest = result;
        try {
            do {
                listen.run();
            } while (!result.handle((value, failure) -> true)
                    .completeOnTimeout(false, GLANCE.toMillis(), TimeUnit.MILLISECONDS)
                    .join());
        } finally {
            own.cancel();
        }
        return Futures.join(result);
    }

    /** Waits until work that was left behind has ended, and so writes nothing more. */
    void settle() {

        latest.handle((value, failure) -> true).join();
    }

    @Override
    public void close() {
        settle();
        thread.shutdown();
    }
}
