package dev.keyturn.consul.service;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.consul.client.ConsulReply;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Describes one instance of a service. The indexes are 0 on an agent.
 *
 * @param ports its port, or its named ports, as text to compare and to show
 * @param kind empty for an ordinary service; otherwise a kind of proxy or gateway
 * @param proxyFor the name of the service that it is a proxy for, or empty
 */
public record Service(
        String id,
        String name,
        String kind,
        String address,
        String ports,
        boolean tagsFromCatalog,
        List<String> tags,
        Map<String, String> meta,
        String proxyFor,
        long createIndex,
        long modifyIndex) {
    static final int MOST_META = 64;

    public static Service of(JsonNode json) {
        return new Service(
                json.path("ID").asText(""),
                json.path("Service").asText(""),
                json.path("Kind").asText(""),
                json.path("Address").asText(""),
                portsOf(json),
                json.path("EnableTagOverride").asBoolean(),
                ConsulReply.texts(json.path("Tags")),
                json.path("Meta")
                        .propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, field -> field.getValue().asText(""))),
                json.path("Proxy").path("DestinationServiceName").asText(""),
                json.path("CreateIndex").asLong(),
                json.path("ModifyIndex").asLong());
    }

    /** Returns the ID or the name of the sidecar, given that of its service. */
    public static String sidecarOf(String service) {
        return service + "-sidecar-proxy";
    }

    /** Beside named ports, an agent fills in {@code Port} from the default one, and the catalog does not. */
    private static String portsOf(JsonNode json) {
        return json.path("Ports").isEmpty()
                ? Integer.toString(json.path("Port").asInt())
                : json.path("Ports")
                        .valueStream()
                        .map(port -> port.path("Name").asText("") + "="
                                + port.path("Port").asInt()
                                + (port.path("Default").asBoolean() ? " (default)" : ""))
                        .sorted()
                        .collect(joining(", "));
    }

    /** Returns whether it is a proxy or a gateway of the service mesh. */
    public boolean isProxy() {
        return !kind.isEmpty();
    }

    /** Returns by name the fields in which agent and catalog should be alike. Keyturn's markers are left out. */
    public Map<String, String> comparable() {
        Map<String, String> own = new TreeMap<>(meta);
        own.keySet().removeIf(key -> key.startsWith("keyturn-"));
        return new TreeMap<>(Map.of(
                "address",
                address,
                "port",
                ports,
                "tags",
                tagsFromCatalog ? "" : new TreeSet<>(tags).toString(),
                "metadata",
                own.toString()));
    }

    public boolean hasRoomForMarker() {
        return meta.size() < MOST_META;
    }

    boolean isEsm() {
        return Esm.isInstance(name, meta.getOrDefault(Esm.SOURCE_KEY, ""));
    }
}
