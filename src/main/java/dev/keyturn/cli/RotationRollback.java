package dev.keyturn.cli;

import dev.keyturn.engine.Procedures;
import dev.keyturn.engine.Resumption;
import dev.keyturn.engine.State;
import dev.keyturn.engine.Status;
import dev.keyturn.workspace.Workspace;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rollback",
        description =
                "Undo a rotation: restore the old token, deliver it, then try deleting the new one. For certificates, bring the previous ones back in a safe order.")
final class RotationRollback extends RotationCommand {
    @Option(
            names = "--trial",
            paramLabel = "D",
            description = "How long to watch after deleting the new token. Default: as in the rotation.")
    @Nullable
    Duration trial;

    @Mixin
    NodeOptions nodes;

    @Override
    int run(Cli cli, Workspace workspace, Status status) {
        Procedures procedures = workspace.procedures();
        Resumption options = Resumption.AS_IT_IS.withTrial(trial).withNodes(nodes.choices());
        status.requireFitting(options);
        if (status.state() != State.ROLLED_BACK) {
            procedures.requireRollbackPossible(status);
            confirm(cli, RotationOutput.explain(cli.terminal, status.rollbackQuestion()));
        }
        return RotationOutput.conclude(
                cli,
                json,
                procedures.rollback(status.id(), options, new Progress(cli.terminal), cli.interruption.arm()));
    }

    @Override
    boolean mayChangeCluster() {
        return true;
    }
}
