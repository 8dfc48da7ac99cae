package dev.keyturn.base;

import java.util.function.Supplier;
import java.util.logging.Logger;

/** An observer is told around every write to the preferences, a cluster or a holder: the points where a crash matters. */
public interface WriteObserver {
    void before(String write);

    void after(String write);

    default <T> T around(String write, Supplier<T> action) {
        before(write);
        T result = action.get();
        after(write);
        return result;
    }

    /** Keeps the trail of writes in the log file. */
    static WriteObserver logging() {
        Logger log = Logger.getLogger(WriteObserver.class.getName());
        return new WriteObserver() {
            @Override
            public void before(String write) {
                log.info("begin " + write);
            }

            @Override
            public void after(String write) {
                log.info("end " + write);
            }
        };
    }
}
