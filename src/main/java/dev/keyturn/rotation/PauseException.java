package dev.keyturn.rotation;

import dev.keyturn.base.KeyturnException;

/** A reason to pause that also knows which holders were missed. */
final class PauseException extends KeyturnException {
    private final Pause pause;

    PauseException(Pause pause) {
        super(pause.code(), pause.message(), pause.hint());
        this.pause = pause;
    }

    Pause pause() {
        return pause;
    }
}
