package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.SecretOutput;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.token.journal.Rotation;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "secret",
        description = "Write out the secret that holders are to have: the new one, or in a rollback the old.")
public final class RotationSecret extends RotationCommand {
    @Mixin
    SecretOutput output;

    @Override
    int run(CommandContext cli, Workspace workspace, Status status) {
        if (!(status.journal() instanceof Rotation rotation)) {
            throw new BadInputException(
                    status.name() + " has no secret of its own",
                    "'keyturn rotation show " + status.id() + "' lists its rotations, or tells what it needs");
        }
        return output.write(
                cli,
                json,
                workspace.rotations().revealSecret(rotation.id()),
                new Json()
                        .put("id", rotation.id())
                        .put("accessor", rotation.token(rotation.incoming()).accessor()));
    }
}
