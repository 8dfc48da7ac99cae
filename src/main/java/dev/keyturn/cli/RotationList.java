package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.engine.Procedures;
import dev.keyturn.engine.Status;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List rotations, oldest first. Contacts no cluster.")
final class RotationList extends Subcommand {
    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        if (clusterName != null) {
            workspace.clusters().choose(clusterName);
        }
        mentionUnfinished(cli, workspace, rotation -> covers(rotation.cluster()));
        Procedures procedures = workspace.procedures();
        List<Status> listed =
                procedures.all().stream().filter(each -> covers(each.cluster())).toList();
        if (json) {
            new Json()
                    .put(
                            "rotations",
                            listed.stream()
                                    .map(each -> each.json(procedures.isDriven(each)))
                                    .toList())
                    .printTo(cli.terminal);
        } else {
            Table table = new Table("ID", "CLUSTER", "STARTED", "STATE", "WHAT");
            listed.forEach(each -> table.row(
                    each.id(),
                    each.cluster(),
                    PlainText.time(each.started()),
                    each.standing(procedures.isDriven(each)),
                    each.title()));
            table.printTo(cli.terminal, "No rotations yet.");
        }
        return Cli.DONE;
    }
}
