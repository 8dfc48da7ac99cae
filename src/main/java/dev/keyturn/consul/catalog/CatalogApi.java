package dev.keyturn.consul.catalog;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.client.ConsulCall;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** Reads what the servers know about nodes, health and each other. */
public record CatalogApi(ConsulTransport consul) {

    private static final int USUAL_GOSSIP_PORT = 8301;

    /** Tells how far a server's copy of the state has come. */
    public record ServerProgress(String name, boolean healthy, long lastIndex) {}

    /** Returns the answering agent's gossip pool, less the nodes that the token may not read. */
    public List<Member> members() {
        return consul.send(ConsulCall.get("agent/members")).list(json -> Member.of(json, false));
    }

    /**
     * Returns another datacenter's agents, from its catalog: its gossip can be heard only there. A node without an agent has
     * no health of its own.
     */
    public List<Member> membersOf(String datacenter) {
        Map<String, Boolean> alive = new HashMap<>();
        consul
                .send(ConsulCall.get("health/state/any")
                        .query("filter", "CheckID == serfHealth")
                        .in(datacenter))
                .list(HealthCheck::of)
                .stream()
                .filter(HealthCheck::isNodeLiveness)
                .forEach(check -> alive.put(check.node(), check.isPassing()));
        Map<String, Integer> rpcPorts = new HashMap<>();
        consul.send(ConsulCall.get("catalog/service/consul").in(datacenter))
                .elements()
                .forEach(json -> rpcPorts.put(
                        json.path("Node").asText(""), json.path("ServicePort").asInt()));
        return consul.send(ConsulCall.get("catalog/nodes").in(datacenter))
                .elements()
                .filter(json -> alive.containsKey(json.path("Node").asText("")))
                .map(json -> {
                    String name = json.path("Node").asText("");
                    return new Member(
                            name,
                            json.path("ID").asText(""),
                            datacenter,
                            json.path("Address").asText(""),
                            rpcPorts.containsKey(name),
                            alive.getOrDefault(name, false),
                            false,
                            rpcPorts.getOrDefault(name, 0));
                })
                .toList();
    }

    /** Returns the servers of every datacenter. A client agent knows none. */
    public List<Member> wanMembers() {
        return consul.send(ConsulCall.get("agent/members").query("wan", "1")).list(json -> Member.of(json, true));
    }

    /** Returns where a new agent finds the servers, each as HOST:PORT. */
    public List<String> joinAddresses() {
        return consul.send(ConsulCall.get("agent/members"))
                .elements()
                .filter(json -> Member.of(json, false).server()
                        && !Member.of(json, false).left())
                .map(json -> new Endpoint(
                                true,
                                json.path("Addr").asText(""),
                                json.path("Port").asInt(USUAL_GOSSIP_PORT))
                        .authority())
                .sorted()
                .distinct()
                .toList();
    }

    /**
     * Returns whether the node's agent has written its own entry, which takes both TLS and a token that work. The leader's
     * entry has no tagged address.
     */
    public boolean hasRegisteredItself(String node) {
        return node(node).at("/Node/TaggedAddresses").has("lan");
    }

    public QueryApi queries() {
        return new QueryApi(consul);
    }

    public List<String> datacenters() {
        return consul.send(ConsulCall.get("catalog/datacenters")).list(JsonNode::asText);
    }

    public List<String> serviceNames() {
        return consul.covered().stream()
                .flatMap(datacenter -> consul.send(
                                ConsulCall.get("catalog/services").in(datacenter))
                        .json()
                        .propertyStream())
                .map(Map.Entry::getKey)
                .distinct()
                .sorted()
                .toList();
    }

    public List<HealthCheck> checks() {
        return everywhere("health/state/any", HealthCheck::of);
    }

    public Registrations registrations(String node) {
        return Registrations.of(
                node(node).path("Services"),
                checksOf(node).stream().map(json -> HealthCheck.of(json, node)).toList());
    }

    /** Returns the sessions that the token may read. */
    public List<ConsulSession> sessions() {
        return everywhere("session/list", ConsulSession::of);
    }

    public List<ServerProgress> servers() {
        // An unhealthy cluster gives this report with status 429, which reads here as no report.
        return consul.send(ConsulCall.get("operator/autopilot/health"))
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
        return !consul.send(ConsulCall.get("status/leader")).json().asText("").isEmpty();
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
        List<String> agentless = new ArrayList<>();
        for (Map.Entry<String, JsonNode> node :
                everywhere("catalog/nodes", (json, label) -> Map.entry(label, json.path("Meta")))) {
            JsonNode meta = node.getValue();
            if (!members.contains(node.getKey())
                    && !meta.path("external-node").asBoolean()
                    && (meta.path("synthetic-node").asBoolean()
                            || node(node.getKey())
                                    .path("Services")
                                    .valueStream()
                                    .map(Service::of)
                                    .anyMatch(Service::isProxy))) {
                agentless.add(node.getKey());
            }
        }
        return agentless;
    }

    public Set<String> nodesMarked(String key) {
        return everywhere(
                        "catalog/nodes",
                        (json, node) -> Optional.of(node)
                                .filter(each -> json.path("Meta").has(key)))
                .stream()
                .flatMap(Optional::stream)
                .collect(toSet());
    }

    public boolean isMarked(String node, String key) {
        JsonNode entry = node(node).path("Node");
        if (!entry.isObject()) {
            throw notInCatalog(node);
        }
        return entry.path("Meta").has(key);
    }

    /** Returns each entry with its node's label. */
    private <T> List<T> everywhere(String route, BiFunction<JsonNode, String, T> entry) {
        return consul.covered().stream()
                .flatMap(datacenter -> consul
                        .send(ConsulCall.get(route).in(datacenter))
                        .list(json -> entry.apply(
                                json, consul.label(datacenter, json.path("Node").asText(""))))
                        .stream())
                .toList();
    }

    private ConsulReply about(String route, String label) {
        ConsulTransport.Located located = consul.locate(label);
        return consul.send(ConsulCall.get(route, located.node()).in(located.datacenter()));
    }

    /** Returns the node and its services as they are stored, also where Consul shows another datacenter's WAN addresses instead. */
    JsonNode node(String label) {
        ConsulReply reply = about("catalog/node", label);
        ConsulTransport.Located located = consul.locate(label);
        if (!(reply.json() instanceof ObjectNode entry)) {
            return ConsulReply.object();
        }
        if (reply.translatesAddresses() && !located.datacenter().isEmpty()) {
            new WanAddresses(new CatalogTxn(consul, label)).undoIn(entry);
        }
        return entry;
    }

    List<ObjectNode> checksOf(String node) {
        return about("health/node", node)
                .elements()
                .filter(JsonNode::isObject)
                .map(ObjectNode.class::cast)
                .toList();
    }

    static KeyturnException notInCatalog(String node) {
        return new KeyturnException(
                ErrorCode.NODE_NOT_IN_CATALOG,
                "the catalog has no node " + node,
                "check that its agent has joined the cluster");
    }
}
