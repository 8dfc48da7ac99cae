package dev.keyturn.token.holder;

import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** An entry of a secret store, written {@code store:NAME/KEY}. */
public final class StoreHolder extends Holder {
    StoreHolder(Parts parts) {
        super(parts, Set.of(Trait.CONTENT, Trait.OPAQUE));
    }

    public String store() {
        return argument().substring(0, argument().indexOf('/'));
    }

    public String key() {
        return argument().substring(argument().indexOf('/') + 1);
    }

    @Override
    public Stage stage() {
        return Stage.STORES;
    }

    @Override
    public String step(List<String> nodes) {
        return "Replace the secret in the store, at " + argument() + ", and read it back, before any node changes.";
    }

    @Override
    public boolean mayFeedRegistrations(String node, Set<String> agentFiles) {
        return true;
    }
}
