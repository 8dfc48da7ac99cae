package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.base.BadInputException;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.SavedConsul;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "update", description = "Change a saved cluster's addresses, CA or token. What is not given stays.")
public final class ClusterUpdate extends NamedClusterCommand {

    @Mixin
    private ConnectionOptions connection;

    @Mixin
    private CockroachOptions cockroach;

    @Mixin
    private OfflineOptions offline;

    @Option(names = "--no-client-cert", description = "Stop presenting a client certificate.")
    private boolean dropClientCertificate;

    @Option(names = "--no-agent-token", description = "Show client agents the main token again.")
    private boolean dropAgentToken;

    @Option(
            names = "--replaced",
            paramLabel = "NODE",
            description = "Only this: a clean machine now has the name of a node whose key was stolen.")
    private @Nullable String replaced;

    @Override
    int runOnCluster(CommandContext cli) {

        Workspace workspace = open(cli);
        Clusters clusters = workspace.clusters();
        if (replaced != null) {
            Cluster cluster = clusters.directory().choose(anyCluster(cli, workspace));
            clusters.markReplaced(cluster.name(), replaced);
            return cli.answer(
                    json,
                    ClusterOutput.json(cluster).errors(List.of()),
                    "Keyturn works with " + replaced + " again. Nothing else has changed.");
        }
        if (offline.isUsed()) {
            Cluster edited = clusters.directory()
                    .choose(anyCluster(cli, workspace))
                    .match(
                            before -> connection.fill(new ConsulForm(before.name(), before), cli),
                            before -> cockroach
                                    .fill(cli, before.name(), before, connection)
                                    .build());
            return offline.save(cli, json, clusters, edited, false);
        }
        return clusters.directory()
                .choose(anyCluster(cli, workspace))
                .match(
                        before -> update(cli, clusters, before),
                        before -> cockroach.save(cli, json, () -> workspace, before.name(), before, connection));
    }

    private int update(CommandContext cli, Clusters clusters, SavedConsul before) {
        if (cockroach.isUsed()) {
            throw new BadInputException(
                    before.name() + " is a Consul cluster", "add a CockroachDB cluster under a name of its own");
        }
        ConsulForm form = new ConsulForm(before.name(), before).agentToken(dropAgentToken ? null : before.agentToken());
        connection.fill(dropClientCertificate ? form.clientCertificate(null) : form, cli);
        ConnectionReport report = connection.save(clusters, before, form);
        return ClusterOutput.saved(cli, json, "Updated", clusters.saved().choose(before.name()), report);
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
