package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cluster.saved.SavedConsul;
import picocli.CommandLine.Command;

@Command(
        name = "adopt",
        description =
                "Have Keyturn create two tokens of its own, one of them weaker for client agents, and forget the one that was pasted. It rotates them weekly, or now if repeated.")
public final class ClusterAdopt extends NamedClusterCommand {

    @Override
    int runOnCluster(CommandContext cli) {

        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        confirm(
                cli,
                workspace.ownTokens().saved().since(cluster).isPresent()
                        ? "Rotate Keyturn's own tokens on " + cluster + " now?"
                        : "Create a management token and a weaker one on " + cluster
                                + ", and forget the present one? That stays valid, so keep your own copy.");
        workspace.ownTokens().adopt(cluster);
        cli.terminal.tell(
                "Keyturn has a management token of its own, and a weaker one for client agents. A token that you gave it stays valid.");
        SavedConsul saved = workspace.clusters().saved().choose(cluster);
        return ClusterOutput.saved(
                cli, json, "Adopted", saved, workspace.clusters().test(saved, false));
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
