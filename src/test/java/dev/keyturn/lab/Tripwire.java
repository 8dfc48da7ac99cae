package dev.keyturn.lab;

import dev.keyturn.base.WriteObserver;
import java.util.concurrent.atomic.AtomicBoolean;

/** Does something just before or after the first write that matches. */
public final class Tripwire implements WriteObserver {
    private final String moment;
    private final Runnable action;
    private final AtomicBoolean tripped = new AtomicBoolean();

    /** The moment is the start of such a text as "after PUT /v1/acl/token". */
    public Tripwire(String moment, Runnable action) {
        this.moment = moment;
        this.action = action;
    }

    public boolean tripped() {
        return tripped.get();
    }

    @Override
    public void before(String write) {
        pass("before " + write);
    }

    @Override
    public void after(String write) {
        pass("after " + write);
    }

    private void pass(String now) {
        if (now.startsWith(moment) && !tripped.getAndSet(true)) {
            action.run();
        }
    }
}
