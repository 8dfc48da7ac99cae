package dev.keyturn.token.holder;

import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** Keyturn's own credential. A plan adds it by itself. */
final class KeyturnHolder extends Holder {
    KeyturnHolder() {
        super(new Parts(Kind.KEYTURN, List.of(), "", ""), Set.of());
    }

    @Override
    public Stage stage() {
        return Stage.KEYTURN;
    }

    @Override
    public String step(List<String> nodes) {
        return "Change Keyturn's own credential to the new token.";
    }
}
