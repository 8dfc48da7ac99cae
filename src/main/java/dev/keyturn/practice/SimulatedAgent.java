package dev.keyturn.practice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Durations;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One agent's state: its catalog entry, token slots, services and log. */
final class SimulatedAgent {
    final String name;
    final boolean server;
    final ObjectNode entry;
    final Map<String, String> slots = new HashMap<>();
    /** The services that make requests, with where each reads its token. */
    final Map<String, Supplier<String>> services = new TreeMap<>();

    final SimulatedRegistry registry;
    final Set<BlockingQueue<String>> logReaders = ConcurrentHashMap.newKeySet();

    SimulatedAgent(String name, boolean server) {
        this.name = name;
        this.server = server;
        this.registry = new SimulatedRegistry(name);
        this.entry = SimulatedAcls.object()
                .put("Node", name)
                .put("Address", "127.0.0.1")
                .put("ModifyIndex", 1);
        entry.putObject("Meta");
    }

    String defaultToken() {
        return slots.getOrDefault("default", "anonymous");
    }

    /** A full sync, and a request from each service. */
    void sync(SimulatedAcls acls) {
        String token = slots.getOrDefault("agent", defaultToken());
        if (!acls.knows(token)) {
            log(Map.of("@message", "failed to sync remote state", "error", "ACL not found"));
        } else if (!entry.path("Meta").isEmpty()) {
            if (acls.allows(token, "node", name, "write")) {
                setMeta(SimulatedAcls.object());
            } else {
                log(Map.of("@message", "Node info update blocked by ACLs", "node", name));
            }
        }
        registry.sync(acls, this::log);
        services.forEach((service, secret) -> {
            if (!acls.knows(secret.get())) {
                logRefusal("GET", "kv/" + service + "/config", "ACL not found");
            }
        });
    }

    void setMeta(JsonNode meta) {
        entry.put("ModifyIndex", entry.path("ModifyIndex").asLong() + 1).set("Meta", meta);
    }

    void logRefusal(String method, String path, String error) {
        log(Map.of(
                "@message",
                "Request error",
                "method",
                method,
                "url",
                "/v1/" + path,
                "from",
                "127.0.0.1:40000",
                "error",
                error));
    }

    Map<String, Object> member() {
        return Map.of(
                "Name",
                name,
                "Addr",
                "127.0.0.1",
                "Status",
                1,
                "Tags",
                Map.of("dc", SimulatedCluster.DATACENTER, "role", server ? "consul" : "node"));
    }

    Map<String, Object> self() {
        return Map.of(
                "Config",
                        Map.of(
                                "NodeName",
                                name,
                                "Datacenter",
                                SimulatedCluster.DATACENTER,
                                "Version",
                                "1.21.0-simulated",
                                "Server",
                                server),
                "DebugConfig",
                        Map.of(
                                "DNSDomain",
                                "consul.",
                                "AEInterval",
                                Durations.format(SimulatedCluster.SYNC_INTERVAL),
                                "ACLResolverSettings",
                                Map.of("ACLTokenTTL", "1s"),
                                "ACLTokens",
                                Map.of(
                                        "EnablePersistence",
                                        true,
                                        "ACLDNSToken",
                                        "hidden",
                                        "ACLConfigFileRegistrationToken",
                                        "hidden")));
    }

    Stream<Object> catalogChecks() {
        return Stream.concat(
                Stream.of(Map.of("Node", name, "CheckID", "serfHealth", "ServiceID", "", "Status", "passing")),
                registry.listedChecks());
    }

    void log(Map<String, String> line) {
        logReaders.forEach(
                reader -> reader.add(SimulatedCall.JSON.valueToTree(line).toString()));
    }
}
