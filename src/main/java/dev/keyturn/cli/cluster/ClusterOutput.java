package dev.keyturn.cli.cluster;

import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.saved.AgentAddress;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.host.LocalCommand;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.Certificates;
import java.util.List;

/** Describes clusters and connection tests, in words and as JSON. */
final class ClusterOutput {
    private ClusterOutput() {}

    static Json json(Cluster cluster) {
        List<String> addresses =
                cluster.addresses().stream().map(Endpoint::toString).toList();
        List<String> fingerprints = Certificates.fromPem(cluster.caPem()).stream()
                .map(Certificates::fingerprint)
                .toList();
        Json shared = new Json()
                .put("name", cluster.name())
                .put("kind", cluster.kind())
                .put("addresses", addresses)
                .put("serverName", cluster.serverName())
                .put("caFingerprints", fingerprints);
        return cluster.match(consul -> withSettings(shared, consul), cockroach -> withSettings(shared, cockroach));
    }

    private static Json withSettings(Json shared, SavedConsul cluster) {
        LocalCommand command = cluster.tokenCommand();
        List<String> overrides =
                cluster.agentAddresses().stream().map(AgentAddress::toString).toList();
        return shared.put("clientCertificate", cluster.clientCertificate() != null)
                .put("via", cluster.via())
                .put("tokenCommand", command == null ? null : command.text())
                .put("agentToken", cluster.agentToken() != null)
                .put("agentPort", cluster.agentPort())
                .put("agentAddresses", overrides);
    }

    static Json json(SavedConsul cluster, ConnectionReport report) {
        return json(cluster)
                .put("datacenter", report.datacenter())
                .put("version", report.version())
                .put("accessor", report.token().accessor())
                .put("otherDatacenters", report.otherDatacenters())
                .errors(report.problems());
    }

    private static Json withSettings(Json shared, SavedCockroach cluster) {
        return shared.put("via", cluster.via()).put("login", cluster.login()).put("user", cluster.user());
    }

    static Json json(SavedCockroach cluster, CockroachCluster.Discovery found) {
        return json(cluster)
                .put("version", found.awaitsInit() ? null : found.version())
                .put(
                        "nodes",
                        found.nodes().stream()
                                .map(node -> new Json()
                                        .put("node", node.name())
                                        .put("sqlAddress", node.sqlAddress())
                                        .put("httpAddress", node.httpAddress().isEmpty() ? null : node.httpAddress()))
                                .toList())
                .errors(found.problems());
    }

    static String summary(SavedCockroach cluster, CockroachCluster.Discovery found) {
        return found.awaitsInit()
                ? "CockroachDB, not yet initialised"
                : "CockroachDB " + found.version() + " with "
                        + PlainText.count(found.nodes().size(), "node") + ", "
                        + (cluster.hasLogin() ? "signed in by " + cluster.login() : "without a login");
    }

    static String summary(ConnectionReport report) {
        return "Consul " + report.version() + " in " + report.datacenter() + ", signed in as "
                + report.token().accessor()
                + (report.token().description().isEmpty()
                        ? ""
                        : " (" + report.token().description() + ")");
    }

    /** Reports a cluster that has just been saved, and returns the exit status. */
    static int saved(CommandContext cli, boolean json, String verb, SavedConsul cluster, ConnectionReport report) {
        report.problems().forEach(problem -> cli.terminal.warn(problem.message()));
        return cli.answer(
                json,
                json(cluster, report),
                verb + " " + cluster.name() + ": " + summary(report) + ".",
                "Test every agent with: keyturn cluster check " + PlainText.shellWord(cluster.name()));
    }
}
