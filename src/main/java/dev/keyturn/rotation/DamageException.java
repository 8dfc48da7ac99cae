package dev.keyturn.rotation;

import dev.keyturn.engine.Pause;
import dev.keyturn.engine.PauseException;
import java.util.List;

/** Pauses a trial. The damage is journalled with the pause, so that no write comes between seeing it and restoring the token. */
final class DamageException extends PauseException {
    final transient List<Damage> damage;

    DamageException(Pause pause, List<Damage> damage) {
        super(pause);
        this.damage = damage;
    }
}
