package dev.keyturn.cli;

import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Workspace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "forget", description = "Drop a rotation's journal and secrets. Changes nothing on the cluster.")
final class RotationForget extends RotationCommand {
    @Option(names = "--force", description = "Also if a token is deleted on trial, and could then never be restored.")
    boolean force;

    @Override
    int run(Cli cli, Workspace workspace, Rotation rotation) {
        confirm(
                cli,
                "Forget rotation " + rotation.id()
                        + "? It can then be neither resumed nor rolled back, and the cluster stays as it is.");
        workspace.rotations().forget(rotation.id(), force);
        if (json) {
            new Json().put("forgotten", rotation.id()).printTo(cli.terminal);
        } else {
            cli.terminal.print("Forgot rotation " + rotation.id() + ".");
        }
        return Cli.DONE;
    }
}
