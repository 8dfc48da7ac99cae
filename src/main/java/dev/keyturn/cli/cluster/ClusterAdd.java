package dev.keyturn.cli.cluster;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.net.tls.ConnectionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "add", description = "Test a connection and save it. Changes nothing on the cluster.")
public final class ClusterAdd extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "Your name for the cluster.")
    private String name = "";

    @Mixin
    private ConnectionOptions connection;

    @Mixin
    private CockroachOptions cockroach;

    @Mixin
    private OfflineOptions offline;

    @Override
    public int run(CommandContext cli) {
        try {
            return add(cli);
        } catch (ConnectionException e) {
            throw e.code() == ErrorCode.CERTIFICATE_EXPIRED
                    ? new KeyturnException(
                            e.code(),
                            e.getMessage(),
                            "save the cluster without a test (--offline), and Keyturn can renew it; or check this machine's clock",
                            e)
                    : e;
        }
    }

    private int add(CommandContext cli) {
        if (offline.isUsed()) {
            Cluster cluster = cockroach.isUsed()
                    ? cockroach.fill(cli, name, null, connection).build()
                    : connection.fill(new ConsulForm(name), cli);
            return offline.save(cli, json, open(cli).clusters(), cluster, true);
        }
        if (cockroach.isUsed()) {
            return cockroach.save(cli, json, () -> open(cli), name, null, connection);
        }
        ConsulForm form = new ConsulForm(name);
        SavedConsul cluster = connection.fill(form, cli);
        Clusters clusters = open(cli).clusters();
        ConnectionReport report = connection.save(clusters, null, form);
        int status = ClusterOutput.saved(cli, json, "Added", clusters.saved().choose(cluster.name()), report);
        if (!json && report.canWriteAcls() && cluster.tokenCommand() == null) {
            cli.terminal.print("To have Keyturn use tokens of its own and forget this one: keyturn cluster adopt "
                    + PlainText.shellWord(cluster.name()));
        }
        return status;
    }
}
