package dev.keyturn.cli;

import dev.keyturn.base.BadInputException;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Workspace;
import java.util.Optional;
import picocli.CommandLine.Parameters;

/** A command about one rotation. */
abstract class RotationCommand extends Subcommand {
    @Parameters(paramLabel = "ID", description = "The rotation's ID, or a unique prefix of it.")
    String id = "";

    abstract int run(Cli cli, Workspace workspace, Rotation rotation);

    int run(Cli cli, Workspace workspace, BatchStatus batch) {
        throw new BadInputException(
                batch.id() + " is a batch",
                "name one of its rotations, which 'keyturn rotation show " + batch.id() + "' lists");
    }

    @Override
    final int run(Cli cli) {
        Workspace workspace = open(cli);
        Optional<BatchStatus> batch = workspace.rotations().records().findBatch(id);
        Rotation rotation = batch.map(each -> each.members().get(0))
                .orElseGet(() -> workspace.rotations().records().choose(id));
        if (!covers(rotation.cluster())) {
            throw new BadInputException(
                    "rotation " + id + " belongs to the cluster " + rotation.cluster(), "leave --cluster out");
        }
        mentionUnfinished(
                cli,
                workspace,
                other -> other.cluster().equals(rotation.cluster())
                        && !other.leadId().equals(rotation.leadId()));
        return batch.isPresent() ? run(cli, workspace, batch.get()) : run(cli, workspace, rotation);
    }
}
