package dev.keyturn.token.holder;

import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** A shell command that gets the secret on standard input, written {@code run[@NODES]:COMMAND}. */
public final class CommandHolder extends Holder {
    CommandHolder(Parts parts) {
        super(parts, Set.of(Trait.OPAQUE));
    }

    /** Returns where it runs on this workstation, which is where it was named. Returns empty for a command on nodes. */
    public String folder() {
        return parts().folder();
    }

    @Override
    public Stage stage() {
        return Stage.COMMANDS;
    }

    @Override
    public String step(List<String> nodes) {
        if (nodes.isEmpty()) {
            return "Run in " + folder() + ", with the secret on standard input: " + argument();
        }
        return "Run on " + String.join(", ", nodes) + ", with the secret on standard input, and wait "
                + (nodes.size() > 1 ? "after each node " : "") + "until the token's services there are passing again: "
                + argument();
    }

    /** A mere restart gives nobody the secret. */
    @Override
    public boolean mayFeedRegistrations(String node, Set<String> agentFiles) {
        return !argument().matches("systemctl restart \\S+");
    }
}
