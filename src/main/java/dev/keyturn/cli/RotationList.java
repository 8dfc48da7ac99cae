package dev.keyturn.cli;

import dev.keyturn.base.PlainText;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.rotation.RotationRecords;
import dev.keyturn.rotation.Rotations;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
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
        RotationRecords records = rotations.records();
        List<Rotation> listed = Rotation.mostUrgentOfEach(records.all().stream()
                .filter(rotation -> covers(rotation.cluster()))
                .toList());
        Function<Rotation, Optional<BatchStatus>> batchOf =
                each -> Optional.ofNullable(each.terms().batch()).flatMap(records::findBatch);
        if (json) {
            new Json()
                    .put(
                            "rotations",
                            listed.stream()
                                    .map(each -> batchOf.apply(each)
                                            .map(batch -> BatchOutput.json(batch, rotations.isDriven(batch)))
                                            .orElseGet(() -> RotationOutput.json(each, rotations.isDriven(each))))
                                    .toList())
                    .printTo(cli.terminal);
            return Cli.DONE;
        }
        Table table = new Table("ID", "CLUSTER", "STARTED", "STATE", "TOKEN");
        listed.forEach(each -> table.row(
                each.leadId(),
                each.cluster(),
                PlainText.time(each.started()),
                batchOf.apply(each)
                        .map(batch -> BatchOutput.standing(batch, rotations.isDriven(batch)))
                        .orElseGet(() -> RotationOutput.standing(each, rotations.isDriven(each))),
                batchOf.apply(each).map(BatchStatus::title).orElse(each.title())));
        table.printTo(cli.terminal, "No rotations yet.");
        return Cli.DONE;
    }
}
