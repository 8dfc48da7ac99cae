package dev.keyturn.consul.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Durations;
import java.time.Duration;

/**
 * Describes a session, on which locks hang.
 *
 * @param ttl zero if it needs no renewal. Consul ends it up to twice this long after the last one
 */
public record ConsulSession(String id, String node, Duration ttl) {
    static ConsulSession of(JsonNode json, String node) {
        String ttl = json.path("TTL").asText("");
        return new ConsulSession(
                json.path("ID").asText(""), node, ttl.isEmpty() ? Duration.ZERO : Durations.parse(ttl));
    }
}
