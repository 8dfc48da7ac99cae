package dev.keyturn.consul.service;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.kv.KvApi;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Knows the conventions of consul-esm, which shares the checks of external nodes among its passing instances. */
public final class Esm {
    public static final String SERVICE = "consul-esm";
    public static final String USUAL_PLACE = "/etc/consul-esm.d";
    public static final String LEADER_KEY = "consul-esm/leader";

    public static final Duration TTL = Duration.ofSeconds(30);

    static final String SOURCE_KEY = "external-source";

    private Esm() {}

    static boolean isInstance(String serviceName, String source) {
        return serviceName.equals(SERVICE) || source.equals(SERVICE);
    }

    /** Returns whether it is the check by which an instance with no agent ties its health to a session. */
    public static boolean isSessionCheck(HealthCheck check) {
        return !check.service().isEmpty() && check.id().equals(check.service() + ":session-check");
    }

    public static String workKey(String serviceId) {
        return "consul-esm/agents/" + serviceId;
    }

    /** Returns the external nodes that the leader has dealt to an instance, or empty if the value is no such list. */
    public static Optional<List<String>> work(KvApi.Value list) {
        return ConsulReply.parse(list.bytes())
                .filter(JsonNode::isObject)
                .map(json -> Stream.of("Nodes", "Probes")
                        .flatMap(field -> json.path(field).valueStream())
                        .map(JsonNode::asText)
                        .distinct()
                        .sorted()
                        .toList());
    }
}
