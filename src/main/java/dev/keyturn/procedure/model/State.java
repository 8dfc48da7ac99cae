package dev.keyturn.procedure.model;

import dev.keyturn.base.Worded;

/** Where a procedure stands. The words are a promise to scripts. */
public enum State implements Worded {
    RUNNING,
    ISSUING,
    DELIVERING,
    WAITING,
    TRIAL,
    PAUSED,
    DONE,
    ROLLING_BACK,
    ROLLED_BACK;

    public static State of(boolean finished, boolean paused, boolean reverse) {
        if (finished) {
            return reverse ? ROLLED_BACK : DONE;
        }
        if (paused) {
            return PAUSED;
        }
        return reverse ? ROLLING_BACK : RUNNING;
    }
}
