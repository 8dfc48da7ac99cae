package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.ProcedureOutput;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.Status;
import java.util.Objects;
import picocli.CommandLine.Command;

@Command(
        name = "approve",
        description = "End a rotation's grace period now: check its holders again, and start the trial.")
public final class RotationApprove extends RotationCommand {
    @Override
    int run(CommandContext cli, Workspace workspace, Status status) {
        status.actions(cli.wiring.clock().instant()).stream()
                .filter(action -> action.type() == OpenAction.Type.APPROVE)
                .map(OpenAction::question)
                .filter(Objects::nonNull)
                .forEach(question -> confirm(cli, ProcedureOutput.explain(cli.terminal, question)));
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
