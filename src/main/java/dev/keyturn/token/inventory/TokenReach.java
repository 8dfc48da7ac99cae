package dev.keyturn.token.inventory;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.net.FanOut;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What a token could have registered, going by its grants: all that can be said without host access. */
public final class TokenReach {
    private final ConsulCluster cluster;
    private final Set<Permission> asked;
    private final Set<Permission> allowed;

    /** The token must exist. */
    public TokenReach(ConsulCluster cluster, List<Node> nodes, Secret secret) {
        this(cluster, nodes, List.of(secret));
    }

    /** Finds what any of these tokens could have registered. */
    public TokenReach(ConsulCluster cluster, List<Node> nodes, List<Secret> secrets) {
        this.cluster = cluster;
        this.asked = Stream.concat(
                        cluster.catalog().serviceNames().stream()
                                .filter(name -> !name.equals("consul"))
                                .map(name -> Permission.write("service", name)),
                        nodes.stream().map(node -> Permission.write("node", node.name())))
                .collect(toSet());
        this.allowed = cluster.acl().allowedToAny(secrets, asked);
    }

    /** Returns the names of the services that it may write. */
    public List<String> services() {
        return allowed.stream()
                .filter(each -> each.resource().equals("service"))
                .map(Permission::segment)
                .sorted()
                .toList();
    }

    /** Returns true also for a service that was not in the catalog when the token was asked about. */
    public boolean includes(String node, Registration registration) {
        return registration.rights(node).stream()
                .limit(1)
                .allMatch(right -> allowed.contains(right) || !asked.contains(right));
    }

    /** Returns, by node, the catalog's registrations within reach. A node that has none is left out. */
    public Map<Node, List<Registration>> inCatalog(List<Node> nodes) {
        Set<String> withOwnChecks = allowed.isEmpty()
                ? Set.of()
                : cluster.catalog().checks().stream()
                        .filter(check -> check.service().isEmpty() && !check.isNodeLiveness())
                        .map(HealthCheck::node)
                        .collect(toSet());
        boolean anyService = !services().isEmpty();
        Map<Node, List<Registration>> found = new LinkedHashMap<>();
        FanOut.map(
                        nodes.stream()
                                .filter(node -> anyService || withOwnChecks.contains(node.name()))
                                .toList(),
                        node -> Map.entry(
                                node,
                                cluster.catalog().registrations(node.name()).all().stream()
                                        .filter(each -> includes(node.name(), each))
                                        .toList()))
                .stream()
                .filter(each -> !each.getValue().isEmpty())
                .forEach(each -> found.put(each.getKey(), each.getValue()));
        return found;
    }
}
