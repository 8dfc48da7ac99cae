package dev.keyturn.cli;

import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Workspace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "forget", description = "Drop a rotation's journal and secrets. Changes no token.")
final class RotationForget extends RotationCommand {
    @Option(names = "--force", description = "Also if a token is deleted on trial, and could then never be restored.")
    boolean force;

    @Override
    int run(Cli cli, Workspace workspace, Rotation rotation) {
        confirm(
                cli,
                "Forget rotation " + rotation.id()
                        + "? It can then be neither resumed nor rolled back, and both tokens stay as they are.");
        workspace
                .rotations()
                .forget(rotation.id(), force)
                .ifPresent(key -> cli.terminal.tell("keyturn: warning: markers named " + key
                        + " may be left in the catalog, which could not be reached"));
        if (json) {
            new Json().put("forgotten", rotation.id()).printTo(cli.terminal);
        } else {
            cli.terminal.print("Forgot rotation " + rotation.id() + ".");
        }
        return Cli.DONE;
    }
}
