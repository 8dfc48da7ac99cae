package dev.keyturn.cli;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.inventory.Target;
import dev.keyturn.inventory.WatchList;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "watch",
        description = "Have every scan cover these files and addresses too. With none, list those that it does.")
final class CertWatch extends Subcommand {
    @Mixin
    TargetOptions input;

    @Override
    int run(Cli cli) {
        List<Target> targets = input.read(cli.terminal, bad -> {
            throw new BadInputException(bad.source() + ": " + bad.message(), "");
        });
        List<Secret> passwords = input.passwords(cli.terminal);
        Workspace workspace = open(cli);
        if (!targets.isEmpty()) {
            workspace.expiries().watch(targets, passwords);
        }
        return print(cli, json, workspace);
    }

    static int print(Cli cli, boolean json, Workspace workspace) {
        List<String> watched = workspace.expiries().watched().all().stream()
                .map(WatchList.Watched::target)
                .toList();
        if (json) {
            new Json().put("watched", watched).printTo(cli.terminal);
        } else {
            Table table = new Table("WATCHED");
            watched.forEach(table::row);
            table.printTo(cli.terminal, "Nothing is watched besides the clusters.");
        }
        return Cli.DONE;
    }
}
