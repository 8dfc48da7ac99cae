package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.Status;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List rotations, oldest first. Contacts no cluster.")
public final class RotationList extends Subcommand {
    @Override
    public int run(CommandContext cli) {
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
            TextTable table = new TextTable("ID", "CLUSTER", "STARTED", "STATE", "KIND", "WHAT");
            listed.forEach(each -> table.row(
                    each.id(),
                    each.cluster(),
                    PlainText.time(each.started()),
                    each.standing(procedures.isDriven(each)),
                    each.kind(),
                    each.title()));
            table.printTo(cli.terminal, "No rotations yet.");
        }
        return CommandContext.DONE;
    }
}
