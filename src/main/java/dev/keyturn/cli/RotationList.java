package dev.keyturn.cli;

import dev.keyturn.base.PlainText;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.rotation.Rotations;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List rotations, oldest first. Contacts no cluster.")
final class RotationList extends Subcommand {
    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        if (clusterName != null) {
            workspace.clusters().saved().choose(clusterName);
        }
        mentionUnfinished(cli, workspace, rotation -> covers(rotation.cluster()));
        Rotations rotations = workspace.rotations();
        List<Rotation> listed = rotations.records().all().stream()
                .filter(rotation -> covers(rotation.cluster()))
                .toList();
        if (json) {
            new Json()
                    .put(
                            "rotations",
                            listed.stream()
                                    .map(each -> RotationOutput.json(each, rotations.isDriven(each)))
                                    .toList())
                    .printTo(cli.terminal);
            return Cli.DONE;
        }
        Table table = new Table("ID", "CLUSTER", "STARTED", "STATE", "TOKEN");
        listed.forEach(each -> table.row(
                each.id(),
                each.cluster(),
                PlainText.time(each.started()),
                RotationOutput.standing(each, rotations.isDriven(each)),
                each.title()));
        table.printTo(cli.terminal, "No rotations yet.");
        return Cli.DONE;
    }
}
