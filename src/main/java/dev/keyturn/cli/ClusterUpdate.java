package dev.keyturn.cli;

import dev.keyturn.base.Cancellation;
import dev.keyturn.cluster.ClusterForm;
import dev.keyturn.cluster.ConnectionReport;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.workspace.Clusters;
import dev.keyturn.workspace.Workspace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "update", description = "Change a saved cluster's addresses, CA or token. What is not given stays.")
final class ClusterUpdate extends Subcommand {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "The cluster.")
    @Nullable
    String name;

    @Mixin
    ConnectionOptions connection;

    @Option(names = "--no-client-cert", description = "Stop presenting a client certificate.")
    boolean dropClientCertificate;

    @Override
    int run(Cli cli) {
        clusterName = name == null ? clusterName : name;
        Workspace workspace = open(cli);
        Clusters clusters = workspace.clusters();
        SavedCluster before = clusters.saved().choose(cluster(cli, workspace));
        ClusterForm form = ClusterForm.editing(before);
        SavedCluster edited = connection.fill(dropClientCertificate ? form.clientCertificate(null) : form, cli);
        ConnectionReport report = connection.save(
                edited, each -> clusters.update(before, each, connection.readOnly, Cancellation.never()));
        return ClusterOutput.saved(cli, json, "Updated", clusters.saved().choose(before.name()), report);
    }
}
