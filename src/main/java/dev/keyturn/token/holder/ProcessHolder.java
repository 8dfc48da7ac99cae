package dev.keyturn.token.holder;

import dev.keyturn.base.BadInputException;
import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** A running process that has the secret, written {@code process@NODE:PID}. It is only reported, since nothing but a restart can serve it. */
public final class ProcessHolder extends Holder {
    ProcessHolder(Parts parts) {
        super(parts, Set.of());
    }

    /** Returns the answer to whoever names it as a holder. */
    public BadInputException refusal() {
        return new BadInputException(
                this + " cannot be served, since a process takes a new secret only at its start",
                "name what restarts it: restart@NODES:UNIT, run@NODES:COMMAND or manual:LABEL");
    }

    @Override
    public Stage stage() {
        throw refusal();
    }

    @Override
    public String step(List<String> nodes) {
        throw refusal();
    }
}
