package dev.keyturn.lab;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster with the server s1 and the clients c1 and c2, real or simulated, as a test sees it. */
public interface ConsulLab {
    /** The first agent's API, with a management token that no test rotates. */
    RawConsul admin();

    RawConsul at(String node);

    /** Whether it behaves as releases from 1.15 on do. */
    boolean isCurrent();

    /** A file in the folder that has each agent's data directory, under the agent's name. */
    Path file(String name);

    boolean answersDns(String node);

    /** Gives the agent a service with a sidecar that have no token, as a configuration file does, for as long as the action runs. */
    void withConfiguredSidecar(String node, String service, Runnable action);

    default void setSlot(String node, String slot, String secret) {
        at(node).put("agent/token/" + slot, Map.of("Token", secret));
    }

    /** What the agent itself has persisted for a slot. */
    default String slot(String node, String slot) {
        return Io.get(() ->
                        RawConsul.JSON.readTree(file(node + "/acl-tokens.json").toFile()))
                .path(slot)
                .asText();
    }

    /** A change of the default slot makes an agent sync within seconds instead of minutes. */
    default void forceSync(String node) {
        setSlot(node, "default", "anonymous");
        setSlot(node, "default", "");
    }

    /** Returns once the agent has undone a change to its node's entry, and so has run a full sync. */
    default void awaitSync(String node) {
        ObjectNode entry = (ObjectNode) admin().get("catalog/node/" + node).path("Node");
        admin().put(
                        "catalog/register",
                        entry.retain("ID", "Node", "Address", "TaggedAddresses")
                                .putPOJO("NodeMeta", Map.of("stray", "yes")));
        forceSync(node);
        await().until(() ->
                !admin().get("catalog/node/" + node).at("/Node/Meta").has("stray"));
    }

    /** By the ID of each service and check in the agent's data directory, its stored file. */
    default Map<String, JsonNode> stored(String node) {
        return Stream.of("services", "checks")
                .map(kind -> file(node + "/" + kind))
                .filter(Files::isDirectory)
                .flatMap(kind -> Stream.of(kind.toFile()
                        .listFiles(each -> each.isFile() && each.getName().matches("\\p{XDigit}+"))))
                .map(each -> Io.get(() -> RawConsul.JSON.readTree(each)))
                .collect(Collectors.toMap(
                        json -> json.at("/Service/ID").asText("")
                                + json.at("/Check/CheckID").asText(""),
                        json -> json));
    }
}
