package dev.keyturn.consul.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import dev.keyturn.net.FanOut;
import java.util.List;
import java.util.Optional;

/** Reads and changes config entries. */
public record ConfigApi(ConsulTransport consul) {
    /** Consul lists the entries of one kind at a time, and does not say which kinds it has. */
    private static final List<String> KINDS = List.of(
            "proxy-defaults",
            "service-defaults",
            "service-router",
            "service-splitter",
            "service-resolver",
            "service-intentions",
            "ingress-gateway",
            "terminating-gateway",
            "api-gateway",
            "http-route",
            "jwt-provider",
            "mesh");

    /** Holds one entry with every field, known or not. */
    public static final class Entry {
        private final ObjectNode fields;

        private Entry(JsonNode json) {
            this.fields = json instanceof ObjectNode object ? object : ConsulReply.object();
        }

        /** Returns its kind and its name, with a slash between. The one entry of the kind mesh has no name. */
        public String path() {
            return fields.path("Kind").asText("") + "/" + fields.path("Name").asText("mesh");
        }

        public byte[] bytes() {
            return fields.toString().getBytes(UTF_8);
        }
    }

    /** Returns those that the token may read. A kind that this release does not know has none. */
    public List<Entry> all() {
        return FanOut.flatMap(
                KINDS,
                kind -> consul.trySend(ConsulCall.get("config", kind), ConfigApi::isAbsent)
                        .map(reply -> reply.list(Entry::new))
                        .orElse(List.of()));
    }

    public Optional<Entry> find(String kind, String name) {
        return consul.trySend(ConsulCall.get("config", kind, name).query("consistent", ""), ConfigApi::isAbsent)
                .map(reply -> new Entry(reply.json()));
    }

    /** Returns false if somebody else has written since {@code seen} was read. */
    public boolean replace(Entry seen, byte[] bytes) {
        ConsulCall call = ConsulCall.put("config")
                .query("cas", seen.fields.path("ModifyIndex").asText());
        return consul.send(call.bytes(bytes)).json().asBoolean();
    }

    private static boolean isAbsent(ConsulException failure) {
        return failure.isAbsent() || failure.says("invalid config entry kind");
    }
}
