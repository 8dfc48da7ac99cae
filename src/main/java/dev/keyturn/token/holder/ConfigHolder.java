package dev.keyturn.token.holder;

import dev.keyturn.base.BadInputException;
import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** A config entry of Consul's, written {@code config:KIND/NAME}. */
public final class ConfigHolder extends Holder {
    ConfigHolder(Parts parts) {
        super(parts, Set.of(Trait.CONTENT));
    }

    static String checkedEntry(String typed) {
        if (!typed.matches("[a-z-]+/.+")) {
            throw new BadInputException(
                    "'" + typed + "' is not the kind and name of a config entry",
                    "write it like proxy-defaults/global");
        }
        return typed;
    }

    public String entryKind() {
        return argument().substring(0, argument().indexOf('/'));
    }

    public String entryName() {
        return argument().substring(argument().indexOf('/') + 1);
    }

    @Override
    public Stage stage() {
        return Stage.VALUES;
    }

    @Override
    public String step(List<String> nodes) {
        return "Replace the secret in the config entry " + argument() + ".";
    }
}
