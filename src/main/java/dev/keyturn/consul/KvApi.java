package dev.keyturn.consul;

import java.util.Base64;
import java.util.List;

/** The key-value store. */
public final class KvApi {
    private static final int SEARCH_LIMIT = 32 << 20;

    private final ConsulTransport consul;

    /**
     * A value with what a check-and-set needs. An index of 0 stands for a key that does not exist.
     *
     * @param session the one that holds the key as a lock, or empty
     */
    @SuppressWarnings("ArrayRecordComponent") // Values are passed on, never compared.
    public record Value(String key, byte[] bytes, String flags, long modifyIndex, String session) {
        public boolean exists() {
            return modifyIndex != 0;
        }
    }

    /** Every value that the token may read, and whether the server said that it left some out. */
    public record Listing(List<Value> values, boolean partial) {}

    public KvApi(ConsulTransport consul) {
        this.consul = consul;
    }

    public Value get(String key) {
        return read(ConsulCall.get("kv/" + key).query("consistent", "")).values().stream()
                .findFirst()
                .orElse(new Value(key, new byte[0], "0", 0, ""));
    }

    public Listing all() {
        return read(ConsulCall.get("kv/").query("recurse", "").limit(SEARCH_LIMIT));
    }

    /** False if somebody else has written since {@code seen} was read. The key keeps its flags. */
    public boolean replace(Value seen, byte[] bytes) {
        ConsulCall call = ConsulCall.put("kv/" + seen.key())
                .query("cas", Long.toString(seen.modifyIndex()))
                .query("flags", seen.flags());
        return consul.send(call.bytes(bytes)).json().asBoolean();
    }

    private Listing read(ConsulCall call) {
        try {
            ConsulReply reply = consul.send(call);
            return new Listing(
                    reply.list(json -> new Value(
                            json.path("Key").asText(""),
                            Base64.getDecoder().decode(json.path("Value").asText("")),
                            json.path("Flags").asText("0"),
                            json.path("ModifyIndex").asLong(),
                            json.path("Session").asText(""))),
                    reply.wasFiltered());
        } catch (ConsulException e) {
            if (e.status() == 404 && !e.isTokenNotFound()) {
                return new Listing(List.of(), false);
            }
            throw e;
        }
    }
}
