package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.cluster.saved.Cluster;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List the saved clusters. Contacts none.")
public final class ClusterList extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        mentionUnfinished(cli, workspace, rotation -> true);
        List<Cluster> clusters = workspace.clusters().directory().all();
        TextTable table = new TextTable("NAME", "KIND", "ADDRESSES");
        clusters.forEach(cluster -> table.row(cluster.name(), cluster.kind(), cluster.addressesText()));
        Json object = new Json()
                .put("clusters", clusters.stream().map(ClusterOutput::json).toList());
        return cli.answer(json, object, table, "No clusters yet. Add one with 'keyturn cluster add'.");
    }
}
