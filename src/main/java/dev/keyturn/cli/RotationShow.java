package dev.keyturn.cli;

import dev.keyturn.engine.Status;
import dev.keyturn.workspace.Workspace;
import picocli.CommandLine.Command;

@Command(name = "show", description = "Show where a rotation stands, holder by holder.")
final class RotationShow extends RotationCommand {
    @Override
    int run(Cli cli, Workspace workspace, Status status) {
        RotationOutput.show(cli, json, status, workspace.procedures().isDriven(status));
        if (status.pause() == null) {
            mentionUnfinished(
                    cli, workspace, other -> other.id().equals(status.journal().leadId()));
        }
        return Cli.DONE;
    }
}
