package dev.keyturn.base;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A request to stop, which long work looks at between steps and while it waits. */
public final class Cancellation {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(400);

    private final CountDownLatch requested = new CountDownLatch(1);

    /** This is thrown at the first safe point after {@link #cancel}. */
    public static final class CancelledException extends KeyturnException {
        private CancelledException() {
            super(ErrorCode.STOPPED, "stopped on request", "");
        }
    }

    /** Returns a cancellation that never comes, for work that must run to its end, such as putting a token back. */
    public static Cancellation never() {
        return new Cancellation();
    }

    public void cancel() {
        requested.countDown();
    }

    public boolean isCancelled() {
        return requested.getCount() == 0;
    }

    public void check() {
        if (isCancelled()) {
            throw new CancelledException();
        }
    }

    public void pause(Duration length) {
        try {
            if (!requested.await(length.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new CancelledException();
    }

    /** Polls, quickly at first, and says whether the condition came true in time. It is tried at least once. */
    public boolean waitUntil(Duration patience, BooleanSupplier condition) {
        Deadline deadline = Deadline.after(patience);
        Duration pause = FIRST_PAUSE;
        while (!condition.getAsBoolean()) {
            if (deadline.hasPassed()) {
                return false;
            }
            pause(Durations.shorter(pause, deadline.remaining()));
            pause = Durations.shorter(pause.multipliedBy(2), LONGEST_PAUSE);
        }
        return true;
    }
}
