package dev.keyturn.cluster.live;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodeTemplate;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.cockroach.CockroachNode;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.net.Endpoint;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A cluster's nodes as Keyturn last saw them, or as the administrator named them. Those of the other kind are empty.
 *
 * @param agents one that was only named has no ID
 * @param folders by node, an agent's data directory or a CockroachDB node's certificates folder
 */
public record KnownNodes(List<Node> agents, List<CockroachNode> nodes, Map<String, String> folders) {
    public static final Table<KnownNodes> TABLE = new Table<>("known-nodes", KnownNodes.class);
    static final KnownNodes NONE = new KnownNodes(List.of(), List.of(), Map.of());

    public static KnownNodes of(Sections sections, String cluster) {
        return sections.find(TABLE, cluster).orElse(NONE);
    }

    /** Adds nodes that are written as {@code NAME=ADDRESS}. Each takes the place of one with its name, and of one that was typed with its address. */
    public KnownNodes withTyped(Cluster cluster, List<String> typed) {
        KnownNodes all = this;
        for (String entry : typed.stream()
                .flatMap(list -> Stream.of(list.split("[,\\s]+", -1)))
                .filter(each -> !each.isEmpty())
                .toList()) {
            String[] parts = entry.split("=", 2);
            if (parts.length < 2 || !NodeTemplate.isPlain(parts[0]) || parts[1].isEmpty()) {
                throw new BadInputException(
                        "'" + PlainText.hideSecrets(entry) + "' does not name a node and its address",
                        "write NAME=ADDRESS, like "
                                + cluster.match(consul -> "consul-2=10.0.0.2", cockroach -> "n2=10.0.0.2:26257"));
            }
            KnownNodes before = all;
            all = cluster.match(
                    consul -> before.withAgent(consul, parts[0], parts[1]),
                    cockroach -> before.withNode(parts[0], parts[1]));
        }
        return all;
    }

    private KnownNodes withAgent(SavedConsul cluster, String name, String address) {
        Endpoint first = cluster.addresses().get(0);
        Endpoint api = Endpoint.parse(address, first.tls() ? first.port() : ConsulForm.HTTPS_PORT);
        Node agent =
                new Node(Member.named(name, api.host()), new Route(api, Route.Origin.PORT_RULE, cluster.via()), name);
        return new KnownNodes(
                Stream.concat(
                                agents.stream()
                                        .filter(each -> !each.name().equals(name)
                                                && !(each.member().id().isEmpty()
                                                        && each.route()
                                                                .endpoint()
                                                                .equals(api))),
                                Stream.of(agent))
                        .toList(),
                nodes,
                folders);
    }

    private KnownNodes withNode(String name, String address) {
        CockroachNode node = CockroachNode.named(
                name, Endpoint.parse(address, CockroachProfiles.USUAL_PORT).authority(), List.of());
        return new KnownNodes(
                agents,
                Stream.concat(
                                nodes.stream()
                                        .filter(each -> !each.name().equals(name)
                                                && !each.address().equals(node.address())),
                                Stream.of(node))
                        .toList(),
                folders);
    }

    /**
     * Takes in a list of members. A node that it lacks is forgotten only if it has most of that datacenter's known servers,
     * since a server that has just restarted lists nobody but itself.
     */
    KnownNodes withAgents(List<Node> listed) {
        Map<NodeId, Node> all = new LinkedHashMap<>();
        agents.forEach(each -> all.put(each.id(), each));
        Set<NodeId> present = listed.stream().map(Node::id).collect(toSet());
        listed.forEach(each -> all.put(each.id(), new Node(each.member().asAlive(), each.route(), each.name())));
        for (String datacenter :
                present.stream().map(NodeId::datacenter).distinct().toList()) {
            Predicate<Node> there = each -> each.id().datacenter().equals(datacenter)
                    || each.id().datacenter().isEmpty();
            List<Node> servers = all.values().stream()
                    .filter(there)
                    .filter(each ->
                            each.member().server() && !each.member().id().isEmpty())
                    .toList();
            if (2 * servers.stream().map(Node::id).filter(present::contains).count() > servers.size()) {
                all.values().removeIf(there.and(each -> !present.contains(each.id())));
            }
        }
        listed.stream().filter(each -> each.member().left()).map(Node::id).forEach(all::remove);
        return new KnownNodes(List.copyOf(all.values()), nodes, folders);
    }

    /** Without a login a list is not complete, and nodes that it lacks stay. */
    KnownNodes withNodes(List<CockroachNode> listed, boolean complete) {
        Stream<CockroachNode> others =
                nodes.stream().filter(each -> !complete && listed.stream().noneMatch(each::isSameAs));
        return new KnownNodes(
                agents,
                Stream.concat(listed.stream(), others)
                        .sorted(Comparator.comparing(CockroachNode::name))
                        .toList(),
                folders);
    }

    KnownNodes withFolder(NodeId node, String folder) {
        Map<String, String> all = new TreeMap<>(folders);
        all.put(node.toString(), folder);
        return new KnownNodes(agents, nodes, all);
    }

    /** Returns an empty text if it has never been read. */
    public String folderOf(NodeId node) {
        return folders.getOrDefault(node.toString(), "");
    }
}
