package dev.keyturn.lab;

import dev.keyturn.base.WriteObserver;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Does something just before or after the first write that matches. A test in which no write matched has failed. */
public final class Tripwire implements WriteObserver {
    private static final Queue<Tripwire> LAID = new ConcurrentLinkedQueue<>();

    private final String moment;
    private final Runnable action;
    private final AtomicBoolean tripped = new AtomicBoolean();

    /** The moment is the start of such a text as "after PUT /v1/acl/token". */
    public Tripwire(String moment, Runnable action) {
        this.moment = moment;
        this.action = action;
        LAID.add(this);
    }

    /** The moments that never came, of all tripwires since the last call. */
    static List<String> takeUntripped() {
        return Stream.generate(LAID::poll)
                .takeWhile(Objects::nonNull)
                .filter(wire -> !wire.tripped())
                .map(wire -> wire.moment)
                .toList();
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
