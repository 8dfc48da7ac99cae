package dev.keyturn.consul.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import dev.keyturn.consul.client.RoundTripWriter;
import java.util.List;
import java.util.Optional;

/** Reads and writes one node's entries in the catalog. The node goes by its label, which tells its datacenter. */
record CatalogNode(ConsulTransport consul, String label) {
    /** Every release takes this many operations in one transaction. */
    static final int MOST_OPERATIONS = 64;

    /** Consul takes 512 KiB, and a check's output may be long. */
    private static final int MOST_BYTES = 256 << 10;

    /** Returns the node and its services as they are stored, also where Consul shows another datacenter's WAN addresses instead. */
    ObjectNode read() {
        ConsulReply reply = get("catalog/node");
        if (!(reply.json() instanceof ObjectNode entry)) {
            return ConsulReply.object();
        }
        if (reply.translatesAddresses() && !consul.locate(label).datacenter().isEmpty()) {
            undoTranslation(entry);
        }
        return entry;
    }

    List<ObjectNode> checks() {
        return get("health/node")
                .elements()
                .filter(JsonNode::isObject)
                .map(ObjectNode.class::cast)
                .toList();
    }

    /** Returns false if a check's service has been deregistered since it was read, and the check with it. */
    boolean register(String field, JsonNode part) {
        try {
            register(naming().put("SkipNodeUpdate", true).set(field, part));
            return true;
        } catch (ConsulException e) {
            if (!e.says("Missing service registration") && !e.says("Unknown service")) {
                throw e;
            }
            return false;
        }
    }

    void register(ObjectNode body) {
        RoundTripWriter.send(consul, ConsulCall.put("catalog/register"), body);
    }

    /** Returns a body that names the node. The routes that register and deregister take the datacenter from it. */
    ObjectNode naming() {
        ConsulTransport.Located located = consul.locate(label);
        ObjectNode body = ConsulReply.object().put("Node", located.node());
        return located.datacenter().isEmpty() ? body : body.put("Datacenter", located.datacenter());
    }

    KeyturnException notInCatalog() {
        return new KeyturnException(
                ErrorCode.NODE_NOT_IN_CATALOG,
                "the catalog has no node " + label,
                "check that its agent has joined the cluster");
    }

    /** One entry to write. Its type is Node, Service or Check. */
    record Write(String type, ObjectNode entry) {}

    boolean cas(String type, List<ObjectNode> entries) {
        return cas(entries.stream().map(entry -> new Write(type, entry)).toList());
    }

    /**
     * Writes with check-and-set. Returns false if somebody else has written any of the entries since it was read. The
     * others are written all the same.
     */
    boolean cas(List<Write> writes) {
        if (writes.isEmpty()
                || ((writes.size() == 1 || writes.toString().length() < MOST_BYTES)
                        && send("cas", writes).isPresent())) {
            return true;
        }
        if (writes.size() == 1) {
            return false;
        }
        // One stale entry fails them all.
        int half = writes.size() / 2;
        boolean first = cas(writes.subList(0, half));
        return cas(writes.subList(half, writes.size())) && first;
    }

    /** Returns whether the service is still as it was read. */
    boolean isCurrent(ObjectNode service) {
        return stored(service.deepCopy().retain("ID", "Service"))
                .filter(stored -> stored.path("ModifyIndex").asLong()
                        == service.path("ModifyIndex").asLong())
                .isPresent();
    }

    /** Returns the service that these fields name, or empty if it is gone. A transaction never translates its address. */
    private Optional<JsonNode> stored(ObjectNode naming) {
        return send("get", List.of(new Write("Service", naming))).map(reply -> reply.at("/Results/0/Service"));
    }

    /** Returns empty if Consul has rolled it back. */
    private Optional<JsonNode> send(String verb, List<Write> writes) {
        ConsulTransport.Located located = consul.locate(label);
        ArrayNode operations = ConsulReply.array();
        for (Write write : writes) {
            ObjectNode operation = operations.addObject().putObject(write.type).put("Verb", verb);
            operation.set(write.type, write.entry);
            if (write.type.equals("Service")) {
                operation.put("Node", located.node());
            }
        }
        ConsulCall call = verb.equals("get") ? ConsulCall.readingTxn() : ConsulCall.put("txn");
        return consul.trySend(call.json(operations).in(located.datacenter()), ConsulException::isRolledBack)
                .map(ConsulReply::json);
    }

    private ConsulReply get(String route) {
        ConsulTransport.Located located = consul.locate(label);
        return consul.send(ConsulCall.get(route, located.node()).in(located.datacenter()));
    }

    /** Puts the stored addresses in place of those that translate_wan_addrs shows. A service that has gone meanwhile is taken out. */
    private void undoTranslation(ObjectNode reply) {
        if (reply.at("/Node/TaggedAddresses/lan").isTextual()) {
            reply.withObjectProperty("Node").set("Address", reply.at("/Node/TaggedAddresses/lan"));
        }
        if (reply.path("Services") instanceof ObjectNode services) {
            for (JsonNode shown :
                    services.valueStream().filter(CatalogNode::mayBeTranslated).toList()) {
                String id = shown.path("ID").asText();
                stored(ConsulReply.object().put("ID", id))
                        .ifPresentOrElse(
                                stored -> services.withObjectProperty(id)
                                        .put("Address", stored.path("Address").asText(""))
                                        .put("Port", stored.path("Port").asInt()),
                                () -> services.remove(id));
            }
        }
    }

    /** An agent tags a service with its own address as both the LAN and the WAN one, and that needs no second look. */
    private static boolean mayBeTranslated(JsonNode service) {
        JsonNode tagged = service.path("TaggedAddresses");
        return tagged.has("wan")
                || !tagged.path("lan_ipv4").equals(tagged.path("wan_ipv4"))
                || !tagged.path("lan_ipv6").equals(tagged.path("wan_ipv6"));
    }
}
