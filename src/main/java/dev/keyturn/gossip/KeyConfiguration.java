package dev.keyturn.gossip;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.holder.SecretContent;
import java.util.List;
import java.util.Optional;

/**
 * The gossip key in one agent's configuration. The agent reads it only when its data directory is empty, so it may be any
 * earlier key.
 *
 * @param key empty if there is none
 * @param files those that have it
 * @param obstacle why it cannot be changed; empty if it can
 */
record KeyConfiguration(Node node, Secret key, List<String> files, String obstacle) {
    static List<KeyConfiguration> read(ConsulCluster cluster, List<Node> members) {
        return FanOut.map(members.stream().filter(node -> node.member().alive()).toList(), node -> read(cluster, node));
    }

    static KeyConfiguration read(ConsulCluster cluster, Node node) {
        if (!cluster.hosts().covers(node)) {
            return new KeyConfiguration(node, Secret.of(""), List.of(), "it has no host access");
        }
        try {
            AgentDisk disk = new AgentDisk(cluster, node);
            AgentDisk.Configuration configuration = disk.configuration();
            Secret key = configuration.settings().gossipKey();
            List<String> files = configuration.own().keySet().stream()
                    .filter(path -> new SecretContent(configuration.all().getOrDefault(path, new byte[0])).holds(key))
                    .toList();
            Optional<String> obstacle = configuration.unreadable().stream()
                    .map(each -> each.source() + ": " + each.message())
                    .findFirst()
                    .or(() -> Optional.of("the key is on its command line")
                            .filter(words -> !key.isEmpty()
                                    && configuration.arguments().stream()
                                            .anyMatch(word -> word.contains(key.reveal()))))
                    .or(() -> Optional.of("the key is written with escapes")
                            .filter(words -> !key.isEmpty() && files.isEmpty()))
                    .or(() -> files.stream()
                            .flatMap(path -> disk.host().read(path).obstacle().map(why -> path + ": " + why).stream())
                            .findFirst());
            return new KeyConfiguration(node, key, files, obstacle.orElse(""));
        } catch (KeyturnException e) {
            return new KeyConfiguration(node, Secret.of(""), List.of(), e.getMessage());
        }
    }
}
