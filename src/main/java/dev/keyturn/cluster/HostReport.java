package dev.keyturn.cluster;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.hosts.Host;
import dev.keyturn.net.FanOut;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The result of trying the host access to one node. Trying changes nothing.
 *
 * @param user who Keyturn is there; null if no shell was had
 * @param dataDir null unless it was read and is this node's
 * @param problems each with its remedy
 */
public record HostReport(
        Node node,
        HostRule rule,
        @Nullable String user,
        @Nullable String dataDir,
        List<String> configuration,
        List<KeyturnException> problems) {
    /** One report for each member that a rule covers. */
    public static List<HostReport> test(ConsulCluster cluster, Predicate<Node> wanted, Cancellation cancellation) {
        return FanOut.map(
                cluster.nodes().stream()
                        .filter(cluster.hosts()::covers)
                        .filter(wanted)
                        .toList(),
                node -> {
                    cancellation.check();
                    return test(cluster, node);
                });
    }

    private static HostReport test(ConsulCluster cluster, Node node) {
        String user = null;
        String dataDir = null;
        List<String> places = List.of();
        List<KeyturnException> problems = new ArrayList<>();
        try {
            AgentDisk disk = new AgentDisk(cluster, node);
            user = disk.host().user();
            dataDir = disk.data().path();
            AgentDisk.Configuration configuration = disk.configuration();
            places = configuration.places();
            configuration
                    .unreadable()
                    .forEach(each -> problems.add(new KeyturnException(
                            Host.FILE_UNUSABLE, "cannot read " + each.source() + ": " + each.message(), "")));
        } catch (KeyturnException e) {
            problems.add(e);
        }
        return new HostReport(node, cluster.hosts().require(node), user, dataDir, places, problems);
    }
}
