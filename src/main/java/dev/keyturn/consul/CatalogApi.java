package dev.keyturn.consul;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.pki.Certificates;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** What the servers know about nodes, health and each other. */
public final class CatalogApi {
    private static final int CAS_TRIES = 8;

    private final ConsulTransport consul;

    /** How far a server's copy of the state has come. */
    public record ServerProgress(String name, boolean healthy, long lastIndex) {}

    public CatalogApi(ConsulTransport consul) {
        this.consul = consul;
    }

    /** The answering agent's gossip pool, less the nodes that the token may not read. */
    public List<Member> members() {
        return consul.send(ConsulCall.get("agent/members")).list(Member::of);
    }

    public List<String> datacenters() {
        return consul.send(ConsulCall.get("catalog/datacenters")).list(JsonNode::asText);
    }

    public List<String> serviceNames() {
        return consul.send(ConsulCall.get("catalog/services"))
                .json()
                .propertyStream()
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    public List<HealthCheck> checks() {
        return consul.send(ConsulCall.get("health/state/any")).list(HealthCheck::of);
    }

    public Registrations registrations(String node) {
        return Registrations.of(
                node(node).path("Services"),
                consul.send(ConsulCall.get("health/node", node)).list(HealthCheck::of));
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

    /** The Connect CA's roots, old ones included; none where Connect is off. */
    public List<X509Certificate> connectRoots() {
        try {
            return consul.send(ConsulCall.get("connect/ca/roots"))
                    .json()
                    .path("Roots")
                    .valueStream()
                    .flatMap(root -> Certificates.fromPem(root.path("RootCert").asText("")).stream())
                    .toList();
        } catch (ConsulException e) {
            if (e.says("Connect must be enabled")) {
                return List.of();
            }
            throw e;
        }
    }

    public Set<String> nodesMarked(String key) {
        return consul.send(ConsulCall.get("catalog/nodes")).list(json -> json).stream()
                .filter(json -> json.path("Meta").has(key))
                .map(json -> json.path("Node").asText(""))
                .collect(toSet());
    }

    public boolean isMarked(String node, String key) {
        JsonNode entry = node(node).path("Node");
        if (!entry.isObject()) {
            throw notInCatalog(node);
        }
        return entry.path("Meta").has(key);
    }

    /** Adds a NodeMeta key, which the node's agent erases at its next full sync if its token lets it. */
    public void mark(String node, String key) {
        if (!changeMeta(node, meta -> meta.put(key, "probe"))) {
            throw notInCatalog(node);
        }
    }

    public void unmark(String node, String key) {
        changeMeta(node, meta -> meta.remove(key));
    }

    /** Sends the whole node back with check-and-set: catalog/register would wipe its ID and tagged addresses. */
    private boolean changeMeta(String node, Consumer<ObjectNode> change) {
        for (int attempt = 1; ; attempt++) {
            if (!(node(node).path("Node") instanceof ObjectNode entry)) {
                return false;
            }
            ObjectNode meta = entry.path("Meta") instanceof ObjectNode present ? present : entry.putObject("Meta");
            ObjectNode before = meta.deepCopy();
            change.accept(meta);
            if (meta.equals(before)) {
                return true;
            }
            ArrayNode operations = ConsulReply.array();
            operations.addObject().putObject("Node").put("Verb", "cas").set("Node", entry);
            try {
                consul.send(ConsulCall.put("txn").json(operations));
                return true;
            } catch (ConsulException e) {
                if (e.status() != 409 || e.isDenied() || attempt == CAS_TRIES) {
                    throw e;
                }
            }
        }
    }

    private JsonNode node(String name) {
        return consul.send(ConsulCall.get("catalog/node", name)).json();
    }

    private static KeyturnException notInCatalog(String node) {
        return new KeyturnException(
                "node-not-in-catalog",
                "the catalog has no node " + node,
                "check that its agent has joined the cluster");
    }
}
