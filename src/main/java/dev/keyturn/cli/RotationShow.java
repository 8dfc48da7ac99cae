package dev.keyturn.cli;

import dev.keyturn.renewal.CertRotation;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Renewals;
import dev.keyturn.workspace.Workspace;
import picocli.CommandLine.Command;

@Command(name = "show", description = "Show where a rotation stands, holder by holder.")
final class RotationShow extends RotationCommand {
    @Override
    int run(Cli cli, Workspace workspace, Rotation rotation) {
        RotationOutput.show(cli, json, workspace, rotation);
        if (rotation.pause() == null) {
            mentionUnfinished(cli, workspace, other -> other.id().equals(rotation.id()));
        }
        return Cli.DONE;
    }

    @Override
    int run(Cli cli, Workspace workspace, BatchStatus batch) {
        BatchOutput.show(cli, json, workspace, batch);
        return Cli.DONE;
    }

    @Override
    int run(Cli cli, Renewals renewals, CertRotation rotation) {
        CertOutput.show(cli, json, rotation, renewals.isDriven(rotation));
        return Cli.DONE;
    }
}
