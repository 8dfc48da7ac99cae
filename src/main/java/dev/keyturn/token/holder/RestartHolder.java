package dev.keyturn.token.holder;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cluster.saved.NodeTemplate;
import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** A systemd service that reads the secret only at its start, written {@code restart@NODES:UNIT}. */
public final class RestartHolder extends Holder {
    RestartHolder(Parts parts) {
        super(parts, Set.of());
    }

    static String checkedUnit(String typed) {
        String unit = typed.replaceFirst("(\\.service)+$", "");
        if (!NodeTemplate.fill(unit, "n", "a").matches("\\w[\\w:.@\\\\-]*")
                || unit.matches(".*\\.(target|socket|timer|mount|scope|slice)")) {
            throw new BadInputException(
                    "'" + typed + "' is not the name of a systemd service", "write it like nomad, or nomad.service");
        }
        return unit;
    }

    /** Returns the command as which the restart of an imported holder has to be approved. */
    public static String command(String unit) {
        return "systemctl restart " + unit;
    }

    @Override
    public Stage stage() {
        return Stage.RESTARTS;
    }

    @Override
    public String step(List<String> nodes) {
        return "Restart " + argument() + " on " + String.join(", then ", nodes) + ", and wait "
                + (nodes.size() > 1 ? "after each node " : "")
                + "until its services are passing again. As proof, its processes must be new, and none may have the old secret.";
    }
}
