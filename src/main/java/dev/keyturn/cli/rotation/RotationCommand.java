package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.procedure.model.Status;
import picocli.CommandLine.Parameters;

/** A command about one procedure. */
abstract class RotationCommand extends Subcommand {
    @Parameters(paramLabel = "ID", description = "The rotation's ID, or a unique prefix of it.")
    String id = "";

    abstract int run(CommandContext cli, Workspace workspace, Status status);

    @Override
    public final int run(CommandContext cli) {
        Workspace workspace = open(cli);
        Status chosen = workspace.procedures().choose(id);
        if (!covers(chosen.cluster())) {
            throw new BadInputException(
                    "rotation " + id + " belongs to the cluster " + chosen.cluster(), "leave --cluster out");
        }
        if (mayChangeCluster()) {
            restoreInterruptedTrials(cli, workspace, chosen.cluster());
        }
        mentionUnfinished(
                cli,
                workspace,
                other -> other.cluster().equals(chosen.cluster())
                        && !other.id().equals(chosen.journal().leadId()));
        // A restore may have changed it.
        return run(cli, workspace, workspace.procedures().choose(chosen.id()));
    }
}
