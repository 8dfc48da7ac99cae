package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.config.AgentInfo;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "check",
        description = "Test every address and agent, and the token's rights. Exits 3 if any falls short.")
public final class ClusterCheck extends NamedClusterCommand {

    @Override
    int runOnCluster(CommandContext cli) {

        Workspace workspace = open(cli);
        return workspace
                .clusters()
                .directory()
                .choose(anyCluster(cli, workspace))
                .match(consul -> check(cli, workspace, consul.name()), cockroach -> check(cli, workspace, cockroach));
    }

    private int check(CommandContext cli, Workspace workspace, SavedCockroach cluster) {
        CockroachCluster.Discovery found = workspace.clusters().test(cluster);
        List<NotChecked> troubles = new ArrayList<>(found.problems());
        troubles.addAll(workspace.renewals().deleteOldKeys(cluster.name()));
        TextTable table = new TextTable("NODE", "SQL", "HTTP");
        found.nodes().forEach(node -> table.row(node.name(), node.sqlAddress(), node.httpAddress()));
        cli.answer(json, ClusterOutput.json(cluster, found).errors(troubles), () -> {
            cli.terminal.print(cluster.name() + ": " + ClusterOutput.summary(cluster, found));
            table.printTo(cli.terminal, "No node was found.");
        });
        return mentionUnchecked(cli, troubles);
    }

    private int check(CommandContext cli, Workspace workspace, String chosen) {
        List<NotChecked> troubles = new ArrayList<>();
        try {
            if (workspace.ownTokens().rotateIfDue(chosen)) {
                cli.terminal.tell("Rotated Keyturn's own tokens, which were a week old.");
            }
        } catch (KeyturnException e) {
            troubles.add(new NotChecked("Keyturn's own tokens", "they could not be rotated: " + e.messageAndHint()));
        }
        SavedConsul cluster = workspace.clusters().saved().choose(chosen);
        ConnectionReport report = workspace.clusters().test(cluster, true);
        troubles.addAll(report.problems());
        try {
            workspace.ownTokens().deleteLeftovers(chosen);
        } catch (KeyturnException e) {
            troubles.add(new NotChecked(
                    "Keyturn's own tokens",
                    "those that it no longer uses could not be deleted: " + e.messageAndHint()));
        }
        troubles.addAll(workspace.renewals().deleteOldKeys(chosen));
        List<Json> agents = report.agents().stream().map(ClusterCheck::json).toList();
        TextTable table = new TextTable("NODE", "ROLE", "API", "VERSION", "PERSISTS TOKENS", "STATUS");
        for (ConnectionReport.AgentState agent : report.agents()) {
            AgentInfo info = agent.info();
            table.row(
                    agent.node().id().toString(),
                    agent.node().member().server() ? "server" : "client",
                    agent.node().route().describe(),
                    info == null ? "" : info.version(),
                    info == null ? "" : info.persistsTokens() ? "yes" : "no",
                    info == null ? "not checked" : "verified");
        }
        cli.answer(json, ClusterOutput.json(cluster, report).errors(troubles).put("agents", agents), () -> {
            cli.terminal.print(cluster.name() + ": " + ClusterOutput.summary(report));
            table.printTo(cli.terminal, "No agent is visible to this token.");
        });
        troubles.forEach(problem -> cli.terminal.complain(problem.source() + ": " + problem.message(), ""));
        return troubles.isEmpty() ? CommandContext.DONE : CommandContext.ATTENTION;
    }

    private static Json json(ConnectionReport.AgentState agent) {
        AgentInfo info = agent.info();
        return new Json()
                .put("node", agent.node().member().name())
                .put("datacenter", agent.node().id().datacenter())
                .put("server", agent.node().member().server())
                .put("address", agent.node().route().endpoint().toString())
                .put("ssh", agent.node().route().ssh())
                .put("verified", info != null)
                .put("version", info == null ? null : info.version())
                .put("persistsTokens", info == null ? null : info.persistsTokens());
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
