package dev.keyturn.token.journal;

import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.PauseException;
import java.util.List;

/** Pauses a trial. The damage is journalled with the pause, so that no write comes between seeing it and restoring the token. */
public final class DamageException extends PauseException {
    public final transient List<Damage> damage;

    public DamageException(Pause pause, List<Damage> damage) {
        super(pause);
        this.damage = damage;
    }
}
