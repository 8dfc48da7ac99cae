package dev.keyturn.consul.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Check-and-set on a node's catalog entries. A transaction costs the servers the same however much else the node has. */
record CatalogTxn(ConsulTransport consul, String node) {
    /** Every release takes this many operations in one transaction. */
    static final int MOST_OPERATIONS = 64;

    /** Consul takes 512 KiB, and a check's output may be long. */
    private static final int MOST_BYTES = 256 << 10;

    /** The type is Node, Service or Check. Returns the entries that somebody else has written since they were read. */
    List<ObjectNode> cas(String type, List<ObjectNode> entries) {
        if (entries.isEmpty()
                || ((entries.size() == 1 || entries.toString().length() < MOST_BYTES)
                        && send("cas", type, entries).isPresent())) {
            return List.of();
        }
        if (entries.size() == 1) {
            return entries;
        }
        // One stale entry fails them all.
        int half = entries.size() / 2;
        return Stream.concat(
                        cas(type, entries.subList(0, half)).stream(),
                        cas(type, entries.subList(half, entries.size())).stream())
                .toList();
    }

    /** Returns whether the service is still as it was read. */
    boolean isCurrent(ObjectNode service) {
        return stored(service.deepCopy().retain("ID", "Service"))
                .filter(stored -> stored.path("ModifyIndex").asLong()
                        == service.path("ModifyIndex").asLong())
                .isPresent();
    }

    /** Returns the service that these fields name, or empty if it is gone. A transaction never translates its address. */
    Optional<JsonNode> stored(ObjectNode naming) {
        return send("get", "Service", List.of(naming)).map(reply -> reply.at("/Results/0/Service"));
    }

    /** Returns empty if Consul has rolled it back. */
    private Optional<JsonNode> send(String verb, String type, List<ObjectNode> entries) {
        ConsulTransport.Located located = consul.locate(node);
        ArrayNode operations = ConsulReply.array();
        for (ObjectNode entry : entries) {
            ObjectNode operation = operations.addObject().putObject(type).put("Verb", verb);
            operation.set(type, entry);
            if (type.equals("Service")) {
                operation.put("Node", located.node());
            }
        }
        ConsulCall call = verb.equals("get") ? ConsulCall.readingTxn() : ConsulCall.put("txn");
        return consul.trySend(call.json(operations).in(located.datacenter()), ConsulException::isRolledBack)
                .map(ConsulReply::json);
    }
}
