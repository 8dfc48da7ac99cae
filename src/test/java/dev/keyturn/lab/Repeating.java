package dev.keyturn.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.Threads;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Does something again and again in the background, until it is closed. A failure is kept for the close to report. */
public final class Repeating implements AutoCloseable {
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Threads.named("test-repeating"));
    private final Future<?> work;

    public Repeating(Duration gap, Runnable action) {
        work = timer.scheduleWithFixedDelay(action, 0, gap.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        boolean failed = work.isDone() && !work.isCancelled();
        timer.shutdown();
        assertThat(Io.get(() -> timer.awaitTermination(30, TimeUnit.SECONDS))).isTrue();
        if (failed) {
            Io.get(work::get);
        }
    }
}
