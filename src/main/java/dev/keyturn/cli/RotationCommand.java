package dev.keyturn.cli;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.rotation.RotationRecords;
import dev.keyturn.workspace.Renewals;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Parameters;

/** A command about one rotation. */
abstract class RotationCommand extends Subcommand {
    @Parameters(paramLabel = "ID", description = "The rotation's ID, or a unique prefix of it.")
    String id = "";

    abstract int run(Cli cli, Workspace workspace, Rotation rotation);

    int run(Cli cli, Workspace workspace, BatchStatus batch) {
        throw new BadInputException(
                batch.id() + " is a batch",
                "name one of its rotations, which 'keyturn rotation show " + batch.id() + "' lists");
    }

    int run(Cli cli, Renewals renewals, CertRotation rotation) {
        throw new BadInputException(
                "rotation " + rotation.id() + " is about certificates, and has no token",
                "'keyturn rotation show " + rotation.id() + "' tells what it needs");
    }

    @Override
    final int run(Cli cli) {
        Workspace workspace = open(cli);
        List<CertRotation> certificates = workspace.renewals().records().matching(id);
        if (!certificates.isEmpty()) {
            String prefix = id.strip().toLowerCase(Locale.ROOT);
            if (certificates.size() > 1
                    || workspace.rotations().records().all().stream()
                            .anyMatch(each -> each.id().startsWith(prefix)
                                    || each.leadId().startsWith(prefix))) {
                throw new KeyturnException(
                        "unknown-rotation",
                        "several rotations have an ID that starts with '" + prefix + "'",
                        "'keyturn rotation list' shows them");
            }
            prepare(cli, workspace, certificates.get(0).cluster());
            mentionUnfinished(
                    cli,
                    workspace,
                    other -> other.cluster().equals(certificates.get(0).cluster()));
            return run(cli, workspace.renewals(), certificates.get(0));
        }
        Optional<BatchStatus> batch = workspace.rotations().records().findBatch(id);
        Rotation rotation = batch.map(each -> each.members().get(0))
                .orElseGet(() -> workspace.rotations().records().choose(id));
        prepare(cli, workspace, rotation.cluster());
        mentionCertificates(cli, workspace, rotation.cluster()::equals);
        mentionUnfinished(
                cli,
                workspace,
                other -> other.cluster().equals(rotation.cluster())
                        && !other.leadId().equals(rotation.leadId()));
        // A restore may have changed it.
        RotationRecords records = workspace.rotations().records();
        return batch.isPresent()
                ? run(cli, workspace, records.findBatch(id).orElseThrow())
                : run(cli, workspace, records.choose(id));
    }

    private void prepare(Cli cli, Workspace workspace, String cluster) {
        if (!covers(cluster)) {
            throw new BadInputException("rotation " + id + " belongs to the cluster " + cluster, "leave --cluster out");
        }
        if (mayChangeCluster()) {
            restoreInterruptedTrials(cli, workspace, cluster);
        }
    }
}
