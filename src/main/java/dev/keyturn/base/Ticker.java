package dev.keyturn.base;

import java.time.Duration;

/** The monotonic clock, and waiting by it. It is injected wherever Keyturn waits for time itself to pass, as in a trial. */
public interface Ticker {
    Ticker SYSTEM = new Ticker() {
        @Override
        public long nanoTime() {
            return System.nanoTime();
        }

        @Override
        public void pause(Duration length, Cancellation cancellation) {
            cancellation.pause(length);
        }
    };

    long nanoTime();

    /** Throws if it is cancelled meanwhile. */
    void pause(Duration length, Cancellation cancellation);

    default Deadline deadline(Duration length) {
        return new Deadline(this, nanoTime(), length);
    }
}
