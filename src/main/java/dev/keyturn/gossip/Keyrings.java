package dev.keyturn.gossip;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.agent.AgentApi;
import dev.keyturn.consul.agent.KeyringApi;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.net.FanOut;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The keys of a cluster's pools. Consul only counts them, so where there are several, the nodes' own keyring files say who has
 * which, as far as host access reaches.
 *
 * @param members with those that are down or have left
 * @param files by node, its keys with the one that it sends with first
 */
record Keyrings(List<Node> members, List<KeyringApi.Pool> pools, Map<String, List<Secret>> files) {
    static Keyrings read(ConsulCluster cluster) {
        AgentApi server = serverOf(cluster);
        if (!server.model().encryptsGossip()) {
            throw new KeyturnException(
                    ErrorCode.GOSSIP_UNENCRYPTED,
                    "the gossip of " + cluster.name() + " is not encrypted, so there is no key",
                    "turning that on takes Consul's own steps, with restarts: see encrypt_verify_incoming in its manual");
        }
        List<Node> members = cluster.members();
        List<KeyringApi.Pool> pools = server.keyring().pools();
        Map<String, List<Secret>> files = new ConcurrentHashMap<>();
        if (new Keyrings(members, pools, files).keys().size() > 1) {
            FanOut.failures(
                    members.stream()
                            .filter(node ->
                                    node.member().alive() && cluster.hosts().covers(node))
                            .toList(),
                    node -> {
                        AgentDisk disk = new AgentDisk(cluster, node);
                        disk.host()
                                .read(AgentDataDir.keyringFile(disk.data().path()))
                                .content()
                                .map(AgentDataDir::keysIn)
                                .filter(keys -> !keys.isEmpty())
                                .ifPresent(keys -> files.put(node.name(), keys));
                    });
        }
        return new Keyrings(members, pools, files);
    }

    /** Returns a server that may be shown Keyturn's own token, since a client does not answer. */
    static AgentApi serverOf(ConsulCluster cluster) {
        return cluster.only("").nodes().stream()
                .filter(node -> node.member().server() && !cluster.shields(node))
                .flatMap(node -> cluster.agentIfReachable(node).stream())
                .findFirst()
                .map(Agent::api)
                .orElseGet(cluster::answering);
    }

    List<Secret> keys() {
        return pools.stream()
                .flatMap(pool -> pool.keys().keySet().stream())
                .distinct()
                .toList();
    }

    /** Returns the keys that members send with, or none if that cannot be told. */
    Set<Secret> inUse() {
        if (keys().size() == 1
                || pools.stream().noneMatch(pool -> pool.primaries().isEmpty())) {
            return pools.stream().flatMap(pool -> pool.mayUse().stream()).collect(toSet());
        }
        return files.values().stream().map(keys -> keys.get(0)).collect(toSet());
    }

    /** Returns the members of a datacenter's pool that are known to have the key. */
    List<Node> holding(Secret key, KeyringApi.Pool pool) {
        return members.stream()
                .filter(node -> node.member().alive() && node.id().datacenter().equals(pool.datacenter()))
                .filter(node -> pool.allHave(key)
                        || files.getOrDefault(node.name(), List.of()).contains(key))
                .toList();
    }
}
