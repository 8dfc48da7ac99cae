package dev.keyturn.consul.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registrations;
import dev.keyturn.consul.service.Service;
import dev.keyturn.consul.tls.ConnectCa;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.net.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads what the servers know about nodes, health and each other. */
public record CatalogApi(ConsulTransport consul) {

    private static final int USUAL_GOSSIP_PORT = 8301;

    /** Tells how far a server's copy of the state has come. */
    public record ServerProgress(String name, boolean healthy, long lastIndex) {}

    /** Returns the answering agent's gossip pool, less the nodes that the token may not read. */
    public List<Member> members() {
        return consul.get("agent/members").list(json -> Member.of(json, false));
    }

    /**
     * Returns another datacenter's agents, from its catalog: its gossip can be heard only there. A node without an agent has
     * no health of its own.
     */
    public List<Member> membersOf(String datacenter) {
        Map<String, Boolean> alive = new HashMap<>();
        ConsulCall liveness = ConsulCall.get("health/state/any").query("filter", "CheckID == serfHealth");
        for (HealthCheck check : consul.send(liveness.in(datacenter)).list(HealthCheck::of)) {
            if (check.isNodeLiveness()) {
                alive.put(check.node(), check.isPassing());
            }
        }
        Map<String, Integer> rpcPorts = new HashMap<>();
        for (JsonNode server :
                consul.getIn(datacenter, "catalog/service/consul").list()) {
            rpcPorts.put(
                    server.path("Node").asText(""), server.path("ServicePort").asInt());
        }
        List<Member> members = new ArrayList<>();
        for (JsonNode node : consul.getIn(datacenter, "catalog/nodes").list()) {
            String name = node.path("Node").asText("");
            if (alive.containsKey(name)) {
                String id = node.path("ID").asText("");
                String address = node.path("Address").asText("");
                boolean server = rpcPorts.containsKey(name);
                int rpcPort = rpcPorts.getOrDefault(name, 0);
                members.add(new Member(name, id, datacenter, address, server, alive.get(name), false, rpcPort));
            }
        }
        return members;
    }

    /** Returns the servers of every datacenter. A client agent knows none. */
    public List<Member> wanMembers() {
        return consul.send(ConsulCall.get("agent/members").query("wan", "1")).list(json -> Member.of(json, true));
    }

    /** Returns where a new agent finds the servers, each as HOST:PORT. */
    public List<String> joinAddresses() {
        return addressesOf(consul.get("agent/members"), member -> true);
    }

    /** Returns where a new server of this datacenter finds those of the others. */
    public List<String> wanJoinAddresses(String datacenter) {
        return addressesOf(
                consul.send(ConsulCall.get("agent/members").query("wan", "1")),
                member -> !member.datacenter().equals(datacenter));
    }

    private static List<String> addressesOf(ConsulReply members, Predicate<Member> wanted) {
        Set<String> addresses = new TreeSet<>();
        for (JsonNode json : members.list()) {
            Member member = Member.of(json, false);
            if (member.server() && !member.left() && wanted.test(member)) {
                addresses.add(
                        new Endpoint(true, member.address(), json.path("Port").asInt(USUAL_GOSSIP_PORT)).authority());
            }
        }
        return List.copyOf(addresses);
    }

    /**
     * Returns whether the node's agent has written its own entry, which takes both TLS and a token that work. The leader's
     * entry has no tagged address.
     */
    public boolean hasRegisteredItself(String node) {
        return at(node).read().at("/Node/TaggedAddresses").has("lan");
    }

    public QueryApi queries() {
        return new QueryApi(consul);
    }

    public ConfigApi configEntries() {
        return new ConfigApi(consul);
    }

    /** Returns the nodes on which an instance of the service has checks, and passes them. */
    public Set<String> nodesPassing(String service) {
        Set<String> nodes = new HashSet<>();
        for (String datacenter : consul.covered()) {
            ConsulCall call = ConsulCall.get("health/service", service).query("passing", "");
            for (JsonNode entry : consul.send(call.in(datacenter)).list()) {
                if (entry.path("Checks")
                        .valueStream()
                        .map(HealthCheck::of)
                        .anyMatch(check -> !check.service().isEmpty())) {
                    nodes.add(consul.label(datacenter, entry.at("/Node/Node").asText("")));
                }
            }
        }
        return nodes;
    }

    public List<String> datacenters() {
        return consul.get("catalog/datacenters").list(JsonNode::asText);
    }

    public List<String> serviceNames() {
        Set<String> names = new TreeSet<>();
        for (String datacenter : consul.covered()) {
            consul.getIn(datacenter, "catalog/services").json().fieldNames().forEachRemaining(names::add);
        }
        return List.copyOf(names);
    }

    public List<HealthCheck> checks() {
        return everywhere("health/state/any", HealthCheck::of);
    }

    public Registrations registrations(String node) {
        return Registrations.of(
                at(node).read().path("Services"),
                at(node).checks().stream()
                        .map(json -> HealthCheck.of(json, node))
                        .toList());
    }

    /** Returns the sessions that the token may read. */
    public List<ConsulSession> sessions() {
        return everywhere("session/list", ConsulSession::of);
    }

    /** Destroys the node's sessions, and returns how many it had. */
    public int endSessions(String datacenter, String node) {
        List<String> ids = consul.send(ConsulCall.get("session/node", node).in(datacenter))
                .list(json -> json.path("ID").asText(""));
        ids.forEach(id -> consul.send(ConsulCall.put("session/destroy", id).in(datacenter)));
        return ids.size();
    }

    /** Returns the IDs of the servers that vote. */
    public List<String> voters() {
        return consul.get("operator/raft/configuration")
                .json()
                .path("Servers")
                .valueStream()
                .filter(json -> json.path("Voter").asBoolean())
                .map(json -> json.path("ID").asText(""))
                .toList();
    }

    /** Has the cluster forget a member that is not alive, so that its name is free. */
    public void forgetMember(String node) {
        consul.trySend(
                ConsulCall.put("agent/force-leave", node).query("prune", ""), failure -> failure.says("No node found"));
    }

    public List<ServerProgress> servers() {
        // An unhealthy cluster gives this report with status 429, which reads here as no report.
        return consul.get("operator/autopilot/health")
                .json()
                .path("Servers")
                .valueStream()
                .map(json -> new ServerProgress(
                        json.path("Name").asText(""),
                        json.path("Healthy").asBoolean(),
                        json.path("LastIndex").asLong()))
                .toList();
    }

    public boolean hasLeader() {
        return !consul.get("status/leader").json().asText("").isEmpty();
    }

    /** Reads the published roots. A scan reads no more of the CA, since the other routes mint a leaf, or may return the CA's key. */
    public ConnectCa connectCa(String datacenter) {
        return consul.trySend(
                        ConsulCall.get("connect/ca/roots").query("dc", datacenter),
                        e -> e.says("Connect must be enabled"))
                .map(reply -> ConnectCa.of(reply.json()))
                .orElse(new ConnectCa("", List.of()));
    }

    /**
     * Returns the nodes whose proxies talk to the servers with no agent between, as under consul-dataplane. The labels of
     * the members are given. A node that merely stands for something external is not among them.
     */
    public List<String> agentlessNodes(Set<String> members) {
        return nodesWhere((label, meta) -> !members.contains(label)
                && !meta.path("external-node").asBoolean()
                && (meta.path("synthetic-node").asBoolean() || hasProxy(label)));
    }

    private boolean hasProxy(String node) {
        return at(node).read().path("Services").valueStream().map(Service::of).anyMatch(Service::isProxy);
    }

    /**
     * Names Consul Enterprise's namespaces and partitions, but for the default ones, which are all that any other call sees. Returns
     * empty for the community edition, which has no such routes.
     */
    public Optional<List<String>> namespacesAndPartitions() {
        return othersOf("namespace")
                .map(namespaces -> Stream.concat(namespaces.stream(), othersOf("partition").orElse(List.of()).stream())
                        .toList());
    }

    /** Returns none if the token may not list them. */
    private Optional<List<String>> othersOf(String kind) {
        try {
            List<String> names =
                    consul.get(kind + "s").list(json -> json.path("Name").asText(""));
            return Optional.of(names.stream()
                    .filter(name -> !name.equals("default"))
                    .map(name -> kind + " " + name)
                    .toList());
        } catch (ConsulException e) {
            if (!e.isAbsent() && !e.isDenied()) {
                throw e;
            }
            return e.isAbsent() ? Optional.empty() : Optional.of(List.of());
        }
    }

    public Set<String> nodesMarked(String key) {
        return new HashSet<>(nodesWhere((label, meta) -> meta.has(key)));
    }

    public boolean isMarked(String node, String key) {
        JsonNode entry = at(node).read().path("Node");
        if (!entry.isObject()) {
            throw at(node).notInCatalog();
        }
        return entry.path("Meta").has(key);
    }

    /** Returns each entry with its node's label. */
    private <T> List<T> everywhere(String route, BiFunction<JsonNode, String, T> entry) {
        List<T> all = new ArrayList<>();
        for (String datacenter : consul.covered()) {
            for (JsonNode json : consul.getIn(datacenter, route).list()) {
                all.add(entry.apply(
                        json, consul.label(datacenter, json.path("Node").asText(""))));
            }
        }
        return all;
    }

    /** Returns the labels of the nodes that pass a test of their label and their metadata. */
    private List<String> nodesWhere(BiPredicate<String, JsonNode> test) {
        return everywhere("catalog/nodes", (node, label) -> Map.entry(label, node.path("Meta"))).stream()
                .filter(node -> test.test(node.getKey(), node.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private CatalogNode at(String label) {
        return new CatalogNode(consul, label);
    }
}
