package dev.keyturn.rotation;

import dev.keyturn.base.KeyturnException;
import java.util.List;

/** Ends a drive with a pause that says more than a failure does. */
final class PauseException extends KeyturnException {
    private final transient Pause pause;
    private final transient List<Damage> damage;

    PauseException(Pause pause) {
        this(pause, List.of());
    }

    /** The damage is journalled with the pause, so that no write comes between seeing it and restoring the token. */
    PauseException(Pause pause, List<Damage> damage) {
        super(pause.code(), pause.message(), pause.hint());
        this.pause = pause;
        this.damage = damage;
    }

    Pause pause() {
        return pause;
    }

    List<Damage> damage() {
        return damage;
    }
}
