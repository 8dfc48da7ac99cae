package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.engine.Status;
import dev.keyturn.workspace.Workspace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "forget", description = "Drop a rotation's journal and secrets. Changes no token and no certificate.")
final class RotationForget extends RotationCommand {
    @Option(names = "--force", description = "Also if a token is deleted on trial, and could then never be restored.")
    boolean force;

    @Override
    int run(Cli cli, Workspace workspace, Status status) {
        String which = status.id();
        confirm(cli, RotationOutput.explain(cli.terminal, status.forgetQuestion()));
        workspace
                .procedures()
                .forget(which, force)
                .forEach(left -> cli.terminal.tell("keyturn: warning: " + left.source() + ": " + left.message()));
        if (json) {
            new Json().put("forgotten", which).printTo(cli.terminal);
        } else {
            cli.terminal.print("Forgot rotation " + which + ".");
        }
        return Cli.DONE;
    }

    @Override
    boolean mayChangeCluster() {
        return !force;
    }
}
