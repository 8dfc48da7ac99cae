package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.NodeOptions;
import dev.keyturn.cli.procedure.ProcedureOutput;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rollback",
        description =
                "Undo a rotation: restore the old token, deliver it, then try deleting the new one. For certificates, bring the previous ones back in a safe order.")
public final class RotationRollback extends RotationCommand {
    @Option(
            names = "--trial",
            paramLabel = "D",
            description = "How long to watch after deleting the new token. Default: as in the rotation.")
    @Nullable
    Duration trial;

    @Mixin
    NodeOptions nodes;

    @Override
    int run(CommandContext cli, Workspace workspace, Status status) {
        Procedures procedures = workspace.procedures();
        Resumption options = Resumption.AS_IT_IS.withTrial(trial).withNodes(nodes.choices());
        status.requireFitting(options);
        if (status.state() != State.ROLLED_BACK) {
            procedures.requireRollbackPossible(status);
            confirm(cli, ProcedureOutput.explain(cli.terminal, status.rollbackQuestion()));
        }
        return ProcedureOutput.follow(
                cli, json, (progress, stop) -> procedures.rollback(status.id(), options, progress, stop));
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
