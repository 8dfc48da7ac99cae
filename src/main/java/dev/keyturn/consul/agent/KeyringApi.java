package dev.keyturn.consul.agent;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulHttp;
import dev.keyturn.consul.client.ConsulReply;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads and changes the gossip keys of every pool in every datacenter. Each call waits for all members that are thought to be
 * alive, and fails if one does not answer.
 */
public record KeyringApi(ConsulHttp server) {
    private static final String ROUTE = "operator/keyring";
    /** A pool of thousands waits this long for a member that does not answer. */
    private static final Duration SLOW_MEMBERS = Duration.ofSeconds(45);

    /**
     * One pool, with the number of its members that have each key.
     *
     * @param primaries likewise for the key that they send with. It is empty before Consul 1.9
     */
    public record Pool(
            String datacenter,
            boolean wan,
            String segment,
            int members,
            Map<Secret, Integer> keys,
            Map<Secret, Integer> primaries) {
        private static Pool of(JsonNode json) {
            return new Pool(
                    json.path("Datacenter").asText(""),
                    json.path("WAN").asBoolean(),
                    json.path("Segment").asText(""),
                    json.path("NumNodes").asInt(),
                    counts(json.path("Keys")),
                    counts(json.path("PrimaryKeys")));
        }

        private static Map<Secret, Integer> counts(JsonNode json) {
            return json.propertyStream()
                    .collect(toMap(
                            entry -> Secret.of(entry.getKey()),
                            entry -> entry.getValue().asInt()));
        }

        public String name() {
            return wan ? "WAN" : datacenter + (segment.isEmpty() ? "" : " " + segment) + " LAN";
        }

        public boolean allHave(Secret key) {
            return keys.getOrDefault(key, 0) == members;
        }

        /** Returns the keys that its members may be sending with. */
        public Set<Secret> mayUse() {
            return primaries.isEmpty() ? keys.keySet() : primaries.keySet();
        }
    }

    public List<Pool> pools() {
        return server.send(ConsulCall.get(ROUTE).allowing(SLOW_MEMBERS)).list(Pool::of);
    }

    /** Returns the key that this datacenter sends with. The hint decides where Consul does not. */
    public Secret keyInUse(Optional<Secret> hint) {
        Set<Secret> keys = server.send(ConsulCall.get(ROUTE).query("local-only", "true"))
                .elements()
                .map(Pool::of)
                .filter(pool -> !pool.wan && pool.segment.isEmpty())
                .findFirst()
                .map(Pool::mayUse)
                .orElse(Set.of());
        return keys.size() == 1
                ? keys.iterator().next()
                : hint.filter(keys::contains)
                        .orElseThrow(() -> new KeyturnException(
                                ErrorCode.GOSSIP_KEY_UNKNOWN,
                                "Consul has " + keys.size() + " gossip keys, and does not say which one to use",
                                "finish the change of key ('keyturn gossip rotate')"));
    }

    public void install(Secret key) {
        change(ConsulCall.post(ROUTE), key);
    }

    /** Has every member send with this key. Each still reads all that it has. */
    public void use(Secret key) {
        change(ConsulCall.put(ROUTE), key);
    }

    /** A member refuses to remove the key that it sends with. */
    public void remove(Secret key) {
        change(ConsulCall.delete(ROUTE), key);
    }

    private void change(ConsulCall call, Secret key) {
        server.send(call.json(ConsulReply.object().put("Key", key.reveal())).allowing(SLOW_MEMBERS));
    }
}
