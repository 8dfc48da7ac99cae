package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.ProcedureOutput;
import dev.keyturn.procedure.model.Status;
import picocli.CommandLine.Command;

@Command(name = "show", description = "Show where a rotation stands, holder by holder.")
public final class RotationShow extends RotationCommand {
    @Override
    int run(CommandContext cli, Workspace workspace, Status status) {
        ProcedureOutput.show(cli, json, status, workspace.procedures().isDriven(status));
        if (status.pause() == null) {
            mentionUnfinished(
                    cli, workspace, other -> other.id().equals(status.journal().leadId()));
        }
        return CommandContext.DONE;
    }
}
