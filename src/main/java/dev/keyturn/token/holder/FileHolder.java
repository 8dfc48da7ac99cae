package dev.keyturn.token.holder;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.file.InputFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** A file on this workstation or on nodes, written {@code file[@NODES]:PATH}. */
public final class FileHolder extends Holder {
    FileHolder(Parts parts) {
        super(parts, Set.of(Trait.CONTENT));
    }

    static String checkedPath(String typed, boolean onNodes) {
        if (!onNodes) {
            Path path = InputFiles.path(typed).toAbsolutePath();
            // Folding ".." away would name another file where the folder before it is a symbolic link.
            return (typed.contains("..") ? path : path.normalize()).toString();
        }
        if (!typed.startsWith("/") || typed.endsWith("/") || typed.chars().anyMatch(Character::isISOControl)) {
            throw new BadInputException(
                    "'" + typed + "' is not the absolute path of a file",
                    "write it as the node has it, like /etc/consul.d/acl.hcl");
        }
        return typed;
    }

    @Override
    public Stage stage() {
        return nodes().isEmpty() ? Stage.VALUES : Stage.NODES;
    }

    @Override
    public String step(List<String> nodes) {
        return "Replace the secret in " + argument() + (nodes.isEmpty() ? "" : " on " + String.join(", ", nodes)) + ".";
    }

    @Override
    public boolean mayFeedRegistrations(String node, Set<String> agentFiles) {
        return !agentFiles.contains(argument());
    }
}
