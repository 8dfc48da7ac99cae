package dev.keyturn.cli;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.cluster.ClusterForm;
import dev.keyturn.cluster.ConnectionReport;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.workspace.Clusters;
import dev.keyturn.workspace.Workspace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "update", description = "Change a saved cluster's addresses, CA or token. What is not given stays.")
final class ClusterUpdate extends NamedClusterCommand {

    @Mixin
    ConnectionOptions connection;

    @Mixin
    CockroachOptions cockroach;

    @Option(names = "--no-client-cert", description = "Stop presenting a client certificate.")
    boolean dropClientCertificate;

    @Option(names = "--no-agent-token", description = "Show client agents the main token again.")
    boolean dropAgentToken;

    @Override
    int runOnCluster(Cli cli) {

        Workspace workspace = open(cli);
        Clusters clusters = workspace.clusters();
        return clusters.directory()
                .choose(anyCluster(cli, workspace))
                .match(
                        before -> update(cli, clusters, before),
                        before -> cockroach.save(cli, json, () -> workspace, before.name(), before, connection));
    }

    private int update(Cli cli, Clusters clusters, SavedCluster before) {
        if (cockroach.isUsed()) {
            throw new BadInputException(
                    before.name() + " is a Consul cluster", "add a CockroachDB cluster under a name of its own");
        }
        ClusterForm form =
                new ClusterForm(before.name(), before).agentToken(dropAgentToken ? null : before.agentToken());
        connection.fill(dropClientCertificate ? form.clientCertificate(null) : form, cli);
        ConnectionReport report = connection.saveTrusting(
                form, () -> clusters.update(before, form.build(), connection.readOnly, Cancellation.never()));
        return ClusterOutput.saved(cli, json, "Updated", clusters.saved().choose(before.name()), report);
    }

    @Override
    boolean mayChangeCluster() {
        return true;
    }
}
