package dev.keyturn.cli;

import static java.util.stream.Collectors.joining;

import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.cluster.SavedCockroach;
import dev.keyturn.net.Endpoint;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List the saved clusters. Contacts none.")
final class ClusterList extends Subcommand {
    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        mentionUnfinished(cli, workspace, rotation -> true);
        mentionCertificates(cli, workspace, name -> true);
        List<SavedCluster> clusters = workspace.clusters().saved().all();
        List<SavedCockroach> cockroaches = workspace.cockroaches().saved().all();
        if (json) {
            new Json()
                    .put(
                            "clusters",
                            Stream.concat(
                                            clusters.stream().map(ClusterOutput::json),
                                            cockroaches.stream().map(ClusterOutput::json))
                                    .toList())
                    .printTo(cli.terminal);
            return Cli.DONE;
        }
        Table table = new Table("NAME", "KIND", "ADDRESSES");
        clusters.forEach(cluster -> table.row(
                cluster.name(),
                "consul",
                cluster.addresses().stream().map(Endpoint::toString).collect(joining(", "))));
        cockroaches.forEach(cluster -> table.row(
                cluster.name(),
                "cockroach",
                cluster.addresses().stream().map(Endpoint::toString).collect(joining(", "))));
        table.printTo(cli.terminal, "No clusters yet. Add one with 'keyturn cluster add'.");
        return Cli.DONE;
    }
}
