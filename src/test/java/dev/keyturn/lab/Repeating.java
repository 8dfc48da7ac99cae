package dev.keyturn.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.Threads;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Does something again and again in the background, at least once and until it is closed. A failure is kept for the close to report. */
public final class Repeating implements AutoCloseable {
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Threads.named("test-repeating"));
    private final Future<?> work;
    private volatile boolean ran;

    public Repeating(Duration gap, Runnable action) {
        work = timer.scheduleWithFixedDelay(
                () -> {
                    action.run();
                    ran = true;
                },
                0,
                gap.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        await().until(() -> ran || work.isDone());
        timer.shutdown();
        assertThat(Io.get(() -> timer.awaitTermination(30, TimeUnit.SECONDS))).isTrue();
        if (!work.isCancelled()) {
            Io.get(work::get);
        }
    }
}
