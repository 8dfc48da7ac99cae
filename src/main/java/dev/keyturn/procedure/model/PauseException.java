package dev.keyturn.procedure.model;

import dev.keyturn.base.KeyturnException;

/** Ends a procedure's steps with a pause that says more than a failure does. */
public class PauseException extends KeyturnException {
    private final transient Pause pause;

    public PauseException(Pause pause) {
        super(pause.code(), pause.message(), pause.hint());
        this.pause = pause;
    }

    public final Pause pause() {
        return pause;
    }
}
