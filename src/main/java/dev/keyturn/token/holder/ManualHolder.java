package dev.keyturn.token.holder;

import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** A place that only the administrator can reach, written {@code manual:LABEL}. */
public final class ManualHolder extends Holder {
    ManualHolder(Parts parts) {
        super(parts, Set.of(Trait.OPAQUE));
    }

    @Override
    public Stage stage() {
        return Stage.PEOPLE;
    }

    @Override
    public String step(List<String> nodes) {
        return "Pause until you have placed the secret and confirmed: " + argument();
    }

    @Override
    public boolean mayFeedRegistrations(String node, Set<String> agentFiles) {
        return !equals(commandLineOf(node));
    }
}
