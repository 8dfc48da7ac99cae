package dev.keyturn.lab;

import dev.keyturn.base.WriteObserver;
import java.util.function.Consumer;

/** Thrown at a write in place of the process's death. Nothing in Keyturn catches it. */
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
}
