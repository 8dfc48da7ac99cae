package dev.keyturn.cli.rotation;

import static java.util.Objects.requireNonNull;

import dev.keyturn.app.Workspace;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.ProcedureOutput;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import picocli.CommandLine.Command;

@Command(
        name = "approve",
        description = "End a rotation's grace period now: check its holders again, and start the trial.")
public final class RotationApprove extends RotationCommand {
    @Override
    int run(CommandContext cli, Workspace workspace, Status status) {
        if (status.state() == State.WAITING) {
            confirm(
                    cli,
                    ProcedureOutput.explain(
                            cli.terminal,
                            requireNonNull(OpenAction.approve(status.id()).question())));
        }
        workspace.rotations().approve(status.id());
        return ProcedureOutput.follow(
                cli,
                json,
                (progress, stop) -> workspace.procedures().resume(status.id(), Resumption.AS_IT_IS, progress, stop));
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
