package dev.keyturn.token.plan;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.journal.Timeouts;
import dev.keyturn.token.journal.TrialLength;
import java.util.List;
import java.util.stream.Stream;

/** The plan's look at how much the trial would see. */
public final class TrialChecks {
    public static final List<Permission> HEALTH_RIGHTS =
            List.of(Permission.read("node", ""), Permission.read("service", ""));

    private TrialChecks() {}

    static void check(ConsulCluster cluster, Timeouts pace, PlanFindings findings) {
        List<Node> nodes = cluster.nodes();
        List<ConnectionReport.AgentState> agents =
                FanOut.map(nodes, node -> ConnectionReport.AgentState.probe(cluster, node));
        findings.trialLength = TrialLength.of(
                cluster,
                agents.stream()
                        .flatMap(agent -> Stream.ofNullable(agent.info()))
                        .toList(),
                nodes.size(),
                pace);
        List<String> unseen = agents.stream()
                .filter(agent -> agent.info() == null)
                .map(agent -> agent.node().name())
                .toList();
        if (unseen.size() == nodes.size()) {
            findings.block(
                    ErrorCode.NOTHING_WATCHED,
                    "the trial could watch no agent's log",
                    "fix the agents' addresses or Keyturn's rights; 'keyturn cluster check' shows which");
        } else if (!unseen.isEmpty()) {
            findings.warn("The trial cannot watch " + PlainText.few(unseen)
                    + ". A holder that was missed there may go unnoticed.");
        }
        cluster.lacking(HEALTH_RIGHTS)
                .forEach(right -> findings.warn(
                        "The trial sees health only in part: Keyturn's token lacks " + right + " for all names."));
    }
}
