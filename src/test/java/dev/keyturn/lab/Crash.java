package dev.keyturn.lab;

import dev.keyturn.base.WriteObserver;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Thrown at a write in place of the process's death. Keyturn may catch it, but can write nothing more. */
public final class Crash extends Error {
    public Crash(String moment) {
        super(moment);
    }

    /** Is told of every moment, as "after file /x on this workstation". */
    public static WriteObserver watching(Consumer<String> moments) {
        return new WriteObserver() {
            @Override
            public void before(String write) {
                moments.accept("before " + write);
            }

            @Override
            public void after(String write) {
                moments.accept("after " + write);
            }
        };
    }

    public static Tripwire at(String moment) {
        return new Tripwire(moment, () -> {
            throw new Crash(moment);
        });
    }

    /** For one run of Keyturn: once it has crashed, every further write fails before it is made. */
    static WriteObserver fatal(WriteObserver observer) {
        AtomicReference<Crash> death = new AtomicReference<>();
        return watching(moment -> {
            if (death.get() != null) {
                throw new Crash(death.get().getMessage());
            }
            try {
                String write = moment.substring(moment.indexOf(' ') + 1);
                if (moment.startsWith("before")) {
                    observer.before(write);
                } else {
                    observer.after(write);
                }
            } catch (Crash e) {
                death.set(e);
                throw e;
            }
        });
    }
}
