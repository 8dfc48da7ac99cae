package dev.keyturn.lab;

import dev.keyturn.base.WriteObserver;

/** Lets nothing more be written after a {@link Crash}: a renewal would journal a pause on its way out, which a dead process cannot. */
public final class Fatal implements WriteObserver {
    private final WriteObserver crashing;
    private final ThreadLocal<Crash> dying = new ThreadLocal<>();

    public Fatal(WriteObserver crashing) {
        this.crashing = crashing;
    }

    @Override
    public void before(String write) {
        Crash crash = dying.get();
        if (crash != null) {
            dying.remove();
            throw crash;
        }
        pass(() -> crashing.before(write));
    }

    @Override
    public void after(String write) {
        pass(() -> crashing.after(write));
    }

    private void pass(Runnable moment) {
        try {
            moment.run();
        } catch (Crash e) {
            dying.set(e);
            throw e;
        }
    }
}
