package dev.keyturn.cluster.live;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.catalog.CatalogApi;
import dev.keyturn.consul.client.ConsulTransport;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.net.FanOut;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Knows which datacenters there are and which of them answered the first question, and labels their nodes. */
final class Datacenters {
    private final FailoverTransport servers;
    private @Nullable List<String> names;
    private @Nullable Map<String, KeyturnException> silent;
    private volatile Set<String> foreignNames = Set.of();

    Datacenters(FailoverTransport servers) {
        this.servers = servers;
    }

    /** The datacenter at the cluster's address comes first. */
    synchronized List<String> all() {
        if (names == null) {
            names = new CatalogApi(servers).datacenters();
        }
        return names;
    }

    String home() {
        return all().stream().findFirst().orElse("");
    }

    boolean isRemote(String datacenter) {
        return !datacenter.isEmpty() && !datacenter.equals(home());
    }

    synchronized Map<String, KeyturnException> silent() {
        if (silent == null) {
            Set<String> found = ConcurrentHashMap.newKeySet();
            silent = probe(found);
            foreignNames = found;
        }
        return silent;
    }

    /** Asks each of the other datacenters now, without waiting for one to come back. */
    Map<String, KeyturnException> probe(Set<String> nodesFound) {
        return FanOut.failures(all().stream().skip(1).sorted().toList(), datacenter -> {
            List<Member> members = new CatalogApi(servers.lastAnswering()).membersOf(datacenter);
            if (members.isEmpty()) {
                throw new KeyturnException(
                        ErrorCode.PERMISSION_DENIED,
                        "Keyturn's token may not read any node there",
                        "give it node:read in every datacenter");
            }
            members.forEach(member -> nodesFound.add(member.name()));
        });
    }

    /** Returns a node's name alone, unless it is in another datacenter or could be taken for one that is. */
    String label(String datacenter, String node) {
        if (all().size() <= 1) {
            return node;
        }
        silent();
        boolean plain = !isRemote(datacenter)
                && !foreignNames.contains(node)
                && locate(node).node().equals(node);
        return plain ? node : (datacenter.isEmpty() ? home() : datacenter) + "/" + node;
    }

    ConsulTransport.Located locate(String label) {
        int slash = label.indexOf('/');
        if (slash < 0 || all().size() <= 1 || !all().contains(label.substring(0, slash))) {
            return new ConsulTransport.Located("", label);
        }
        return new ConsulTransport.Located(label.substring(0, slash), label.substring(slash + 1));
    }
}
