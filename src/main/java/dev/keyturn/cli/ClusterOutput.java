package dev.keyturn.cli;

import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.AgentAddress;
import dev.keyturn.cluster.ConnectionReport;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.Certificates;

/** Clusters and connection tests, in words and as JSON. */
final class ClusterOutput {
    private ClusterOutput() {}

    static Json json(SavedCluster cluster) {
        return new Json()
                .put("name", cluster.name())
                .put("kind", "consul")
                .put(
                        "addresses",
                        cluster.addresses().stream().map(Endpoint::toString).toList())
                .put("serverName", cluster.serverName())
                .put(
                        "caFingerprints",
                        Certificates.fromPem(cluster.caPem()).stream()
                                .map(Certificates::fingerprint)
                                .toList())
                .put("clientCertificate", cluster.clientCertificate() != null)
                .put("agentPort", cluster.agentPort())
                .put(
                        "agentAddresses",
                        cluster.agentAddresses().stream()
                                .map(AgentAddress::toString)
                                .toList());
    }

    static Json json(SavedCluster cluster, ConnectionReport report) {
        return json(cluster)
                .put("datacenter", report.datacenter())
                .put("version", report.version())
                .put("accessor", report.token().accessor())
                .put("otherDatacenters", report.otherDatacenters())
                .errors(report.problems());
    }

    static String summary(ConnectionReport report) {
        return "Consul " + report.version() + " in " + report.datacenter() + ", signed in as "
                + report.token().accessor()
                + (report.token().description().isEmpty()
                        ? ""
                        : " (" + report.token().description() + ")");
    }

    /** After {@code add} or {@code update}. */
    static int saved(Cli cli, boolean json, String verb, SavedCluster cluster, ConnectionReport report) {
        report.problems().forEach(problem -> cli.terminal.tell("keyturn: warning: " + problem.message()));
        if (json) {
            json(cluster, report).printTo(cli.terminal);
        } else {
            cli.terminal.print(verb + " " + cluster.name() + ": " + summary(report) + ".");
            cli.terminal.print("Test every agent with: keyturn cluster check " + PlainText.shellWord(cluster.name()));
        }
        return Cli.DONE;
    }
}
