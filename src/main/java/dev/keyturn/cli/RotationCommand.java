package dev.keyturn.cli;

import dev.keyturn.base.BadInputException;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Workspace;
import picocli.CommandLine.Parameters;

/** A command about one rotation. */
abstract class RotationCommand extends Subcommand {
    @Parameters(paramLabel = "ID", description = "The rotation's ID, or a unique prefix of it.")
    String id = "";

    abstract int run(Cli cli, Workspace workspace, Rotation rotation);

    @Override
    final int run(Cli cli) {
        Workspace workspace = open(cli);
        Rotation rotation = workspace.rotations().records().choose(id);
        if (!covers(rotation.cluster())) {
            throw new BadInputException(
                    "rotation " + rotation.id() + " belongs to the cluster " + rotation.cluster(),
                    "leave --cluster out");
        }
        mentionUnfinished(
                cli,
                workspace,
                other -> other.cluster().equals(rotation.cluster())
                        && !other.id().equals(rotation.id()));
        return run(cli, workspace, rotation);
    }
}
