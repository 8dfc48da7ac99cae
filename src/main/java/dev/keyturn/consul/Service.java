package dev.keyturn.consul;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * One instance of a service. The indexes are 0 on an agent.
 *
 * @param proxyFor the name of the service that it is a proxy for, or empty
 */
public record Service(
        String id,
        String name,
        String address,
        int port,
        boolean tagsFromCatalog,
        List<String> tags,
        Map<String, String> meta,
        String proxyFor,
        long createIndex,
        long modifyIndex) {
    private static final int MOST_META = 64;

    static Service of(JsonNode json) {
        return new Service(
                json.path("ID").asText(""),
                json.path("Service").asText(""),
                json.path("Address").asText(""),
                json.path("Port").asInt(),
                json.path("EnableTagOverride").asBoolean(),
                json.path("Tags").valueStream().map(JsonNode::asText).toList(),
                json.path("Meta")
                        .propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, field -> field.getValue().asText(""))),
                json.path("Proxy").path("DestinationServiceName").asText(""),
                json.path("CreateIndex").asLong(),
                json.path("ModifyIndex").asLong());
    }

    /** By name, the fields in which agent and catalog should be alike. Keyturn's markers are left out. */
    public Map<String, String> comparable() {
        Map<String, String> own = new TreeMap<>(meta);
        own.keySet().removeIf(key -> key.startsWith("keyturn-"));
        return new TreeMap<>(Map.of(
                "address",
                address,
                "port",
                Integer.toString(port),
                "tags",
                tagsFromCatalog ? "" : new TreeSet<>(tags).toString(),
                "metadata",
                own.toString()));
    }

    public boolean hasRoomForMarker() {
        return meta.size() < MOST_META;
    }

    public boolean isEsm() {
        return Esm.isInstance(name, meta.getOrDefault(Esm.SOURCE_KEY, ""));
    }
}
