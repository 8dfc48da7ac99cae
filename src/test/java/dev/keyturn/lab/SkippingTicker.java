package dev.keyturn.lab;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Ticker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Time in which a pause takes none: the clock is put forward instead. */
public final class SkippingTicker implements Ticker {
    private final AtomicLong skipped = new AtomicLong();
    private final Runnable everySecond;

    /** The action stands for whatever else would have happened in each second that is skipped. */
    public SkippingTicker(Runnable everySecond) {
        this.everySecond = everySecond;
    }

    public SkippingTicker() {
        this(() -> {});
    }

    public Duration skipped() {
        return Duration.ofNanos(skipped.get());
    }

    @Override
    public long nanoTime() {
        return System.nanoTime() + skipped.get();
    }

    @Override
    public void pause(Duration length, Cancellation cancellation) {
        cancellation.check();
        Duration before = Duration.ofNanos(skipped.getAndAdd(length.toNanos()));
        if (before.plus(length).toSeconds() > before.toSeconds()) {
            everySecond.run();
        }
    }
}
