package dev.keyturn.gossip;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.agent.KeyringApi;
import dev.keyturn.pki.file.Certificates;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which members have which gossip key. A key is named only by its fingerprint. */
public record GossipKeys(List<Key> keys, List<NotChecked> unchecked) {
    /**
     * One key, with the nodes that are known to have it, and its count in each pool.
     *
     * @param primary whether members send with it; null where that cannot be told
     */
    public record Key(String fingerprint, @Nullable Boolean primary, List<String> nodes, List<String> pools) {}

    /** Returns the start of the SHA-256 of the key's text. */
    public static String fingerprint(Secret key) {
        return Certificates.sha256(key.utf8()).substring(0, 16);
    }

    public static GossipKeys read(ConsulCluster cluster) {
        Keyrings rings = Keyrings.read(cluster);
        List<NotChecked> unchecked = new ArrayList<>(cluster.silentDatacenters());
        rings.members().stream()
                .filter(node -> !node.member().alive())
                .forEach(node -> unchecked.add(new NotChecked(node.name(), "the agent is down")));
        List<Key> keys = new ArrayList<>();
        Set<Secret> inUse = rings.inUse();
        for (Secret key : rings.keys()) {
            List<String> counts = new ArrayList<>();
            for (KeyringApi.Pool pool : rings.pools()) {
                counts.add(pool.keys().getOrDefault(key, 0) + " of " + pool.members() + " in " + pool.name());
                if (!pool.wan()
                        && pool.keys().containsKey(key)
                        && rings.holding(key, pool).size() < pool.keys().getOrDefault(key, 0)) {
                    unchecked.add(new NotChecked(
                            pool.name(),
                            "Consul only counts who has the key " + fingerprint(key)
                                    + ", and the names take host access"));
                }
            }
            List<String> nodes = rings.pools().stream()
                    .filter(pool -> !pool.wan())
                    .flatMap(pool -> rings.holding(key, pool).stream())
                    .map(Node::name)
                    .distinct()
                    .toList();
            keys.add(new Key(fingerprint(key), inUse.isEmpty() ? null : inUse.contains(key), nodes, counts));
        }
        keys.sort(Comparator.comparing((Key key) -> !Boolean.TRUE.equals(key.primary))
                .thenComparing(Key::fingerprint));
        return new GossipKeys(keys, unchecked);
    }
}
