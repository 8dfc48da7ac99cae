package dev.keyturn.cli.cluster;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cluster.live.KnownNodes;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cockroach.CockroachNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Saves a cluster that cannot be tested, as during an outage. */
final class OfflineOptions {
    @Option(names = "--offline", description = "Save it without a test, while it does not answer.")
    private boolean offline;

    @Option(
            names = "--node",
            paramLabel = "NAME=ADDRESS",
            description = "With --offline, a node to mend. CockroachDB's go by their advertised address.")
    private List<String> nodes = new ArrayList<>();

    boolean isUsed() {
        if (!offline && !nodes.isEmpty()) {
            throw new BadInputException("--node needs --offline", "a cluster that answers lists its nodes itself");
        }
        return offline;
    }

    int save(CommandContext cli, boolean json, Clusters clusters, Cluster cluster, boolean isNew) {
        KnownNodes known = clusters.saveOffline(cluster, isNew, nodes);
        List<String> names = Stream.concat(
                        known.agents().stream().map(Node::name),
                        known.nodes().stream().map(CockroachNode::name))
                .toList();
        String option = " --cluster " + PlainText.shellWord(cluster.name());
        return cli.answer(
                json,
                ClusterOutput.json(cluster).put("knownNodes", names).errors(List.of()),
                (isNew ? "Added " : "Updated ") + cluster.name() + " without a test"
                        + (names.isEmpty() ? "." : ", with the nodes " + PlainText.few(names) + "."),
                "To see what is wrong with it: keyturn cert scan" + option,
                "To mend its nodes, Keyturn needs host access ('keyturn host add') and their CA ('keyturn ca import').");
    }
}
