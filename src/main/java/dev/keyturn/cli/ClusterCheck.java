package dev.keyturn.cli;

import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.CockroachCluster;
import dev.keyturn.cluster.ConnectionReport;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.cluster.SavedCockroach;
import dev.keyturn.consul.AgentInfo;
import dev.keyturn.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "check",
        description = "Test every address and agent, and the token's rights. Exits 3 if any falls short.")
final class ClusterCheck extends NamedClusterCommand {

    @Override
    int runOnCluster(Cli cli) {

        Workspace workspace = open(cli);
        return workspace
                .clusters()
                .directory()
                .choose(anyCluster(cli, workspace))
                .match(consul -> check(cli, workspace, consul.name()), cockroach -> check(cli, workspace, cockroach));
    }

    private int check(Cli cli, Workspace workspace, SavedCockroach cluster) {
        CockroachCluster.Discovery found = workspace.clusters().test(cluster);
        List<Unchecked> troubles = new ArrayList<>(found.problems());
        troubles.addAll(workspace.renewals().deleteOldKeys(cluster.name()));
        if (json) {
            ClusterOutput.json(cluster, found).errors(troubles).printTo(cli.terminal);
        } else {
            cli.terminal.print(cluster.name() + ": " + ClusterOutput.summary(cluster, found));
            Table table = new Table("NODE", "SQL", "HTTP");
            found.nodes().forEach(node -> table.row(node.name(), node.sqlAddress(), node.httpAddress()));
            table.printTo(cli.terminal, "No node was found.");
        }
        return mentionUnchecked(cli, troubles);
    }

    private int check(Cli cli, Workspace workspace, String chosen) {
        List<Unchecked> troubles = new ArrayList<>();
        try {
            if (workspace.ownTokens().rotateIfDue(chosen)) {
                cli.terminal.tell("Rotated Keyturn's own tokens, which were a week old.");
            }
        } catch (KeyturnException e) {
            troubles.add(new Unchecked("Keyturn's own tokens", "they could not be rotated: " + e.messageAndHint()));
        }
        SavedCluster cluster = workspace.clusters().saved().choose(chosen);
        ConnectionReport report = workspace.clusters().test(cluster, true);
        troubles.addAll(report.problems());
        try {
            workspace.ownTokens().deleteLeftovers(chosen);
        } catch (KeyturnException e) {
            troubles.add(new Unchecked(
                    "Keyturn's own tokens",
                    "those that it no longer uses could not be deleted: " + e.messageAndHint()));
        }
        troubles.addAll(workspace.renewals().deleteOldKeys(chosen));
        if (json) {
            ClusterOutput.json(cluster, report)
                    .errors(troubles)
                    .put(
                            "agents",
                            report.agents().stream().map(ClusterCheck::json).toList())
                    .printTo(cli.terminal);
        } else {
            cli.terminal.print(cluster.name() + ": " + ClusterOutput.summary(report));
            Table table = new Table("NODE", "ROLE", "API", "VERSION", "PERSISTS TOKENS", "STATUS");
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
            table.printTo(cli.terminal, "No agent is visible to this token.");
        }
        troubles.forEach(problem -> cli.terminal.complain(problem.source() + ": " + problem.message(), ""));
        return troubles.isEmpty() ? Cli.DONE : Cli.ATTENTION;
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
    boolean mayChangeCluster() {
        return true;
    }
}
