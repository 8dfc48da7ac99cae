package dev.keyturn.consul.kv;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads and writes Consul's key-value store. */
public record KvApi(ConsulTransport consul) {
    private static final int SEARCH_LIMIT = 32 << 20;

    /**
     * Holds a value with what a check-and-set needs. An index of 0 stands for a key that does not exist.
     *
     * @param session the one that holds the key as a lock, or empty
     */
    @SuppressWarnings("ArrayRecordComponent") // Values are passed on, never compared.
    public record Value(String key, byte[] bytes, String flags, long modifyIndex, String session) {
        public boolean exists() {
            return modifyIndex != 0;
        }
    }

    /** Holds every value that the token may read, and whether the server said that it left some out. */
    public record Listing(List<Value> values, boolean partial) {}

    public Value get(String key) {
        ConsulCall plain = ConsulCall.get("kv/" + key);
        ConsulCall call = plain.isAddressable()
                ? plain
                : ConsulCall.readingTxn().json(ConsulReply.array().add(operation("get-tree", key)));
        return read(call.query("consistent", "")).values().stream()
                .filter(value -> plain.isAddressable() || value.key().equals(key))
                .findFirst()
                .orElse(new Value(key, new byte[0], "0", 0, ""));
    }

    public Listing all() {
        return read(ConsulCall.get("kv/").query("recurse", "").limit(SEARCH_LIMIT));
    }

    /** Returns false if somebody else has written since {@code seen} was read. The key keeps its flags and its lock. */
    public boolean replace(Value seen, byte[] bytes) {
        ConsulCall call = ConsulCall.put("kv/" + seen.key())
                .query("cas", Long.toString(seen.modifyIndex()))
                .query("flags", seen.flags());
        if (!call.isAddressable() || !seen.session().isEmpty()) {
            return replaceInTransaction(seen, bytes);
        }
        return consul.send(call.bytes(bytes)).json().asBoolean();
    }

    /** A plain write would set a held key's lock index back to 0, which tells its holder that it has lost the lock. */
    private boolean replaceInTransaction(Value seen, byte[] bytes) {
        ArrayNode operations = ConsulReply.array();
        boolean held = !seen.session().isEmpty();
        if (held) {
            ObjectNode check = operation("check-index", seen.key());
            check.withObjectProperty("KV").put("Index", seen.modifyIndex());
            operations.add(check);
        }
        ObjectNode write = operation(held ? "lock" : "cas", seen.key());
        write.withObjectProperty("KV")
                .put("Value", bytes)
                .put("Flags", new BigInteger(seen.flags()))
                .put("Index", seen.modifyIndex())
                .put("Session", seen.session());
        return consul.trySend(ConsulCall.put("txn").json(operations.add(write)), ConsulException::isRolledBack)
                .isPresent();
    }

    private static ObjectNode operation(String verb, String key) {
        ObjectNode operation = ConsulReply.object();
        operation.putObject("KV").put("Verb", verb).put("Key", key);
        return operation;
    }

    private static Value valueOf(JsonNode json) {
        return new Value(
                json.path("Key").asText(""),
                Base64.getDecoder().decode(json.path("Value").asText("")),
                json.path("Flags").asText("0"),
                json.path("ModifyIndex").asLong(),
                json.path("Session").asText(""));
    }

    private Listing read(ConsulCall call) {
        Optional<ConsulReply> reply = consul.trySend(call, ConsulException::isAbsent);
        Stream<JsonNode> values = reply.stream()
                .flatMap(
                        found -> call.method.equals("GET") ? found.elements() : found.json().findValues("KV").stream());
        return new Listing(
                values.map(KvApi::valueOf).toList(),
                reply.filter(ConsulReply::wasFiltered).isPresent());
    }
}
