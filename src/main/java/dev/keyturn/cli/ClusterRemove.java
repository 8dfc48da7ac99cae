package dev.keyturn.cli;

import dev.keyturn.workspace.Workspace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "remove",
        description = "Forget a cluster, with its credential, holders and rotations. Changes nothing on the cluster.")
final class ClusterRemove extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The cluster.")
    String name = "";

    @Override
    int run(Cli cli) {
        clusterName = name;
        Workspace workspace = open(cli);
        String cluster = anyCluster(cli, workspace);
        confirm(
                cli,
                "Forget " + cluster
                        + "? If Keyturn has rotated its own token, it may have the only copy of that secret.");
        workspace.clusters().remove(cluster);
        if (json) {
            new Json().put("removed", cluster).printTo(cli.terminal);
        } else {
            cli.terminal.print("Removed " + cluster + ".");
        }
        return Cli.DONE;
    }
}
