package dev.keyturn.cli;

import dev.keyturn.renewal.CertRotation;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Renewals;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "forget", description = "Drop a rotation's journal and secrets. Changes no token and no certificate.")
final class RotationForget extends RotationCommand {
    @Option(names = "--force", description = "Also if a token is deleted on trial, and could then never be restored.")
    boolean force;

    @Override
    int run(Cli cli, Workspace workspace, Rotation rotation) {
        return forget(
                cli,
                rotation.id(),
                () -> workspace.rotations().forget(rotation.id(), force).stream()
                        .toList());
    }

    @Override
    int run(Cli cli, Workspace workspace, BatchStatus batch) {
        return forget(cli, batch.id(), () -> workspace.rotations().batches().forget(batch.id(), force));
    }

    @Override
    int run(Cli cli, Renewals renewals, CertRotation rotation) {
        return forget(cli, rotation.id(), "the old keys that were kept for that are deleted from the nodes", () -> {
            renewals.forget(rotation.id())
                    .forEach(node -> cli.terminal.tell("keyturn: warning: " + node.source() + ": " + node.message()));
            return List.of();
        });
    }

    private int forget(Cli cli, String which, Supplier<List<String>> forgetting) {
        return forget(cli, which, "the cluster stays as it is now", forgetting);
    }

    private int forget(Cli cli, String which, String effect, Supplier<List<String>> forgetting) {
        confirm(
                cli,
                "Forget rotation " + which + "? It can then be neither resumed nor rolled back, and " + effect + ".");
        forgetting
                .get()
                .forEach(key -> cli.terminal.tell("keyturn: warning: markers named " + key
                        + " may be left in the catalog, which could not be reached"));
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
