package dev.keyturn.cli;

import dev.keyturn.base.PlainText;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.rotation.RotationRecords;
import dev.keyturn.rotation.Rotations;
import dev.keyturn.workspace.Renewals;
import dev.keyturn.workspace.Workspace;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List rotations, oldest first. Contacts no cluster.")
final class RotationList extends Subcommand {
    private record Row(
            String id, String cluster, Instant started, String standing, String title, Supplier<Json> json) {}

    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        if (clusterName != null) {
            workspace.clusters().choose(clusterName);
        }
        mentionUnfinished(cli, workspace, rotation -> covers(rotation.cluster()));
        mentionCertificates(cli, workspace, this::covers);
        Rotations rotations = workspace.rotations();
        RotationRecords records = rotations.records();
        Renewals renewals = workspace.renewals();
        List<Row> rows = Stream.concat(
                        Rotation.mostUrgentOfEach(records.all()).stream()
                                .map(each -> Optional.ofNullable(each.terms().batch())
                                        .flatMap(records::findBatch)
                                        .map(batch -> row(batch, each, rotations.isDriven(batch)))
                                        .orElseGet(() -> row(each, rotations.isDriven(each)))),
                        renewals.records().all().stream().map(each -> row(each, renewals.isDriven(each))))
                .filter(row -> covers(row.cluster))
                .sorted(Comparator.comparing(Row::started))
                .toList();
        if (json) {
            new Json()
                    .put("rotations", rows.stream().map(row -> row.json.get()).toList())
                    .printTo(cli.terminal);
        } else {
            Table table = new Table("ID", "CLUSTER", "STARTED", "STATE", "WHAT");
            rows.forEach(row -> table.row(row.id, row.cluster, PlainText.time(row.started), row.standing, row.title));
            table.printTo(cli.terminal, "No rotations yet.");
        }
        return Cli.DONE;
    }

    private static Row row(Rotation rotation, boolean driven) {
        return new Row(
                rotation.leadId(),
                rotation.cluster(),
                rotation.started(),
                RotationOutput.standing(rotation, driven),
                rotation.title(),
                () -> RotationOutput.json(rotation, driven));
    }

    private static Row row(BatchStatus batch, Rotation lead, boolean driven) {
        return new Row(
                batch.id(),
                lead.cluster(),
                lead.started(),
                BatchOutput.standing(batch, driven),
                batch.title(),
                () -> BatchOutput.json(batch, driven));
    }

    private static Row row(CertRotation rotation, boolean driven) {
        return new Row(
                rotation.id(),
                rotation.cluster(),
                rotation.started(),
                CertOutput.standing(rotation, driven),
                rotation.title(),
                () -> CertOutput.json(rotation, driven));
    }
}
