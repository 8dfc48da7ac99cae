package dev.keyturn.demo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Durations;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One agent's state: its catalog entry, token slots, services and log. */
final class SimulatedAgent {
    final String name;
    final boolean server;
    final ObjectNode entry;
    final Map<String, String> slots = new HashMap<>();
    /** These services make requests. Each has a way to read its token. */
    final Map<String, Supplier<String>> services = new TreeMap<>();

    final SimulatedRegistry registry = new SimulatedRegistry();
    final SimulatedServices registered = new SimulatedServices(this, registry);
    final Set<BlockingQueue<String>> logReaders = ConcurrentHashMap.newKeySet();

    private final String id = UUID.randomUUID().toString();
    private @Nullable Path dataFolder;

    SimulatedAgent(String name, boolean server) {
        this.name = name;
        this.server = server;

        this.entry = SimulatedAcls.object()
                .put("Node", name)
                .put("Address", "127.0.0.1")
                .put("ModifyIndex", 1);
        entry.putObject("Meta");
    }

    String defaultToken() {
        return slots.getOrDefault("default", "anonymous");
    }

    String agentToken() {
        return slots.getOrDefault("agent", defaultToken());
    }

    /** Returns whether a DNS query is answered. When one is not, a client logs only its call to a server, and a server nothing. */
    boolean answersDns(SimulatedAcls acls) {
        boolean known = acls.knows(slots.getOrDefault("dns", defaultToken()));
        if (!known) {
            logFailedCall("Health.ServiceNodes", "ACL not found");
        }
        return known;
    }

    void syncChanges(SimulatedAcls acls) {
        registry.syncChanges(
                acls, acls.knows(agentToken()) && acls.allows(agentToken(), "node", name, "write"), this::log);
    }

    /** From now on it has a data directory, as a real agent does. */
    void keepDataIn(Path folder) {
        dataFolder = folder;
        persist();
    }

    void persist() {
        if (dataFolder == null) {
            return;
        }
        try {
            for (String kind : List.of("services", "checks")) {
                for (File file : requireNonNull(Files.createDirectories(dataFolder.resolve(kind))
                        .toFile()
                        .listFiles())) {
                    if (!registered.stored.containsKey(kind + "/" + file.getName())) {
                        Files.delete(file.toPath());
                    }
                }
            }
            Files.writeString(dataFolder.resolve("node-id"), id);
            Files.writeString(dataFolder.resolve("acl-tokens.json"), SimulatedCall.JSON.writeValueAsString(slots));
            for (Map.Entry<String, ObjectNode> file : registered.stored.entrySet()) {
                Files.writeString(
                        dataFolder.resolve(file.getKey()), file.getValue().toString());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a full sync, and has each service make a request. */
    void sync(SimulatedAcls acls) {
        if (!acls.knows(agentToken())) {
            log(Map.of("@message", "failed to sync remote state", "error", "ACL not found"));
        } else {
            if (!entry.path("Meta").isEmpty()) {
                if (acls.allows(agentToken(), "node", name, "write")) {
                    setMeta(SimulatedAcls.object());
                } else {
                    log(Map.of("@message", "Node info update blocked by ACLs", "node", name));
                }
            }
            registry.compare();
            syncChanges(acls);
        }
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
        if (!path.startsWith("agent/")) {
            logFailedCall(
                    path.startsWith("health/service/")
                            ? "Health.ServiceNodes"
                            : path.startsWith("kv/") ? "KVS.Get" : "ACL.TokenRead",
                    error);
        }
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

    private void logFailedCall(String method, String error) {
        if (!server) {
            log(Map.of(
                    "@message", "RPC failed to server", "method", method, "error", "rpc error making call: " + error));
        }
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
                Map.of("id", id, "dc", SimulatedCluster.DATACENTER, "role", server ? "consul" : "node"));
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
                                "DNSPort",
                                8600,
                                "DataDir",
                                dataFolder == null ? "" : dataFolder.toString(),
                                "EnableCentralServiceConfig",
                                true,
                                "TLS",
                                Map.of(),
                                "MaxQueryTime",
                                Durations.format(SimulatedCluster.MAX_QUERY_TIME),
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
                registry.checks.inCatalog.values().stream());
    }

    void log(Map<String, String> line) {
        ObjectNode stamped = SimulatedCall.JSON.valueToTree(line);
        String text = stamped.put("@timestamp", Instant.now().toString()).toString();
        logReaders.forEach(reader -> reader.add(text));
    }
}
