package dev.keyturn.cli;

import dev.keyturn.base.BadInputException;
import dev.keyturn.renewal.Amendment;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Renewals;
import dev.keyturn.workspace.Workspace;
import java.time.Duration;
import java.util.List;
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
    int run(Cli cli, Renewals renewals, CertRotation rotation) {
        if (trial != null) {
            throw new BadInputException("--trial is for tokens", "leave it out for certificates");
        }
        Amendment change = nodes.amendment(List.of(), List.of());
        if (!rotation.finished() || !rotation.reverse()) {
            renewals.requireRollbackPossible(rotation);
            confirm(
                    cli,
                    "Put the previous certificates of " + rotation.cluster() + " back"
                            + (rotation.kind() == CertRotation.Kind.CA ? ", and remove the new CA?" : "?"));
        }
        return CertOutput.conclude(
                cli,
                json,
                renewals.rollback(rotation.id(), change, CertOutput.progress(cli.terminal), cli.interruption.arm()));
    }

    @Override
    int run(Cli cli, Workspace workspace, Rotation rotation) {
        nodes.requireUnused();
        if (rotation.state() != Rotation.State.ROLLED_BACK) {
            workspace.rotations().requireRollbackPossible(rotation);
            workspace
                    .rotations()
                    .records()
                    .changedBy(rotation)
                    .forEach(each -> cli.terminal.tell("The old token goes back to " + each.holder()));
            confirm(
                    cli,
                    "Restore " + rotation.quotedTitle() + " on " + rotation.cluster() + ", and delete "
                            + rotation.successor().accessor() + "?");
        }
        return RotationOutput.conclude(
                cli,
                json,
                workspace,
                workspace
                        .rotations()
                        .rollback(rotation.id(), trial, new Progress(cli.terminal), cli.interruption.arm()));
    }

    @Override
    int run(Cli cli, Workspace workspace, BatchStatus batch) {
        nodes.requireUnused();
        if (!batch.isFinished() || !batch.batch().reverse()) {
            confirm(
                    cli,
                    "Restore the old tokens of batch " + batch.id() + " on "
                            + batch.batch().cluster() + ", wave by wave, and delete their successors?");
        }
        return BatchOutput.conclude(
                cli,
                json,
                workspace,
                workspace
                        .rotations()
                        .batches()
                        .rollback(batch.id(), trial, new Progress(cli.terminal), cli.interruption.arm()));
    }

    @Override
    boolean mayChangeCluster() {
        return true;
    }
}
