package dev.keyturn.token.holder;

import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** Whatever some agents have registered with the token, written {@code services@NODES}. */
public final class ServicesHolder extends Holder {
    ServicesHolder(Parts parts) {
        super(parts, Set.of());
    }

    @Override
    public Stage stage() {
        return Stage.NODES;
    }

    @Override
    public String step(List<String> nodes) {
        return "Register again with the new token whatever the old one registered on " + String.join(", ", nodes) + ".";
    }
}
