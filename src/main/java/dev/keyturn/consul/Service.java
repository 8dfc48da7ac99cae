package dev.keyturn.consul;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * One instance of a service. The indexes are 0 on an agent.
 *
 * @param proxyFor the name of the service that it is a proxy for, or empty
 */
public record Service(
        String id,
        String name,
        List<String> tags,
        Map<String, String> meta,
        String proxyFor,
        long createIndex,
        long modifyIndex) {
    static Service of(JsonNode json) {
        return new Service(
                json.path("ID").asText(""),
                json.path("Service").asText(""),
                json.path("Tags").valueStream().map(JsonNode::asText).toList(),
                json.path("Meta")
                        .propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, field -> field.getValue().asText(""))),
                json.path("Proxy").path("DestinationServiceName").asText(""),
                json.path("CreateIndex").asLong(),
                json.path("ModifyIndex").asLong());
    }

    public boolean isEsm() {
        return Esm.isInstance(name, meta.getOrDefault(Esm.SOURCE_KEY, ""));
    }
}
