package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.cluster.Cluster;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List the saved clusters. Contacts none.")
final class ClusterList extends Subcommand {
    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        mentionUnfinished(cli, workspace, rotation -> true);
        List<Cluster> clusters = workspace.clusters().directory().all();
        Table table = new Table("NAME", "KIND", "ADDRESSES");
        clusters.forEach(cluster -> table.row(cluster.name(), cluster.kind(), cluster.addressesText()));
        Json object = new Json()
                .put("clusters", clusters.stream().map(ClusterOutput::json).toList());
        return cli.answer(json, object, table, "No clusters yet. Add one with 'keyturn cluster add'.");
    }
}
