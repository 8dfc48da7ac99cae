package dev.keyturn.base;

import java.time.Duration;

/** A moment on the monotonic clock, which a change of the system's time does not move. */
public record Deadline(Ticker ticker, long start, Duration length) {
    public static Deadline after(Duration length) {
        return Ticker.SYSTEM.deadline(length);
    }

    public Duration elapsed() {
        return Duration.ofNanos(ticker.nanoTime() - start);
    }

    public Duration remaining() {
        return Durations.longer(length.minus(elapsed()), Duration.ZERO);
    }

    public boolean hasPassed() {
        return remaining().isZero();
    }
}
