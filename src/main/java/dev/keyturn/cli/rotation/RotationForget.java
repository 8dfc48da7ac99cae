package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.ProcedureOutput;
import dev.keyturn.procedure.model.Status;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "forget", description = "Drop a rotation's journal and secrets. Changes no token and no certificate.")
public final class RotationForget extends RotationCommand {
    @Option(names = "--force", description = "Also if a token is deleted on trial, and could then never be restored.")
    boolean force;

    @Override
    int run(CommandContext cli, Workspace workspace, Status status) {
        String which = status.id();
        confirm(cli, ProcedureOutput.explain(cli.terminal, status.forgetQuestion()));
        workspace
                .procedures()
                .forget(which, force)
                .forEach(left -> cli.terminal.warn(left.source() + ": " + left.message()));
        return cli.answer(json, new Json().put("forgotten", which), "Forgot rotation " + which + ".");
    }

    @Override
    public boolean mayChangeCluster() {
        return !force;
    }
}
