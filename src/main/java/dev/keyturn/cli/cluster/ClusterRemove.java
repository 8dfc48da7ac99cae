package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "remove",
        description =
                "Forget a cluster, with its credential, holders and rotations. Nothing changes on the cluster, unless Keyturn's own tokens are to be deleted.")
public final class ClusterRemove extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "The cluster.")
    private String name = "";

    @Option(
            names = "--delete-tokens",
            description = "Delete the tokens that 'cluster adopt' made. At a terminal it is asked; --yes keeps them.")
    private boolean deleteTokens;

    @Override
    public int run(CommandContext cli) {
        clusterName = name;
        Workspace workspace = open(cli);
        String cluster = anyCluster(cli, workspace);
        confirm(
                cli,
                "Forget " + cluster
                        + "? If Keyturn has rotated its own token, it may have the only copy of that secret.");
        boolean adopted = workspace.ownTokens().saved().hasTokens(cluster);
        if (deleteTokens
                || (adopted
                        && !yes
                        && agrees(
                                cli, "Delete Keyturn's own two tokens from the cluster too? Nobody else has them."))) {
            workspace.ownTokens().deleteAndRemove(cluster);
        } else {
            workspace.clusters().remove(cluster);
            if (adopted) {
                cli.terminal.warn("Keyturn's own two tokens stay on the cluster, described as 'Keyturn of "
                        + cli.wiring.workstation().whoAmI() + "'; --delete-tokens would have deleted them");
            }
        }
        return cli.answer(json, new Json().put("removed", cluster), "Removed " + cluster + ".");
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
