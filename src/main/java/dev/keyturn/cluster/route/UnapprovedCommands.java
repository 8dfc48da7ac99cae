package dev.keyturn.cluster.route;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.store.Section;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Stream;

/** This section of the preferences holds the commands that came with an import. None of them runs until it has been shown and approved. */
public record UnapprovedCommands(Set<String> commands) {
    public static final Section<UnapprovedCommands> SECTION =
            new Section<>("unreviewed-commands", UnapprovedCommands.class, new UnapprovedCommands(Set.of()));

    public void require(String command) {
        if (commands.contains(command)) {
            throw new KeyturnException(
                    ErrorCode.COMMAND_UNREVIEWED,
                    "this command came with an import, and has not been approved: " + command,
                    "review the imported commands in the settings, or with 'keyturn cluster approve'");
        }
    }

    public UnapprovedCommands with(Collection<String> more) {
        return new UnapprovedCommands(
                Stream.concat(commands.stream(), more.stream()).collect(toSet()));
    }

    public UnapprovedCommands without(Collection<String> approved) {
        return new UnapprovedCommands(
                commands.stream().filter(each -> !approved.contains(each)).collect(toSet()));
    }
}
