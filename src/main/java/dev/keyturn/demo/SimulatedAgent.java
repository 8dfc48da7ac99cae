package dev.keyturn.demo;

import static dev.keyturn.demo.SimulatedAcls.object;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Durations;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.net.tls.IdentityKeyManager;
import dev.keyturn.pki.file.CertifiedKey;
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

/** Holds one agent's state: its catalog entry, token slots, services and log. */
final class SimulatedAgent {
    final String name;
    final boolean server;
    final ObjectNode entry;
    final Map<String, String> slots = new HashMap<>();
    /** These services make requests. Each has a way to read its token. */
    final Map<String, Supplier<String>> services = new TreeMap<>();

    final SimulatedAcls acls;
    final IdentityKeyManager keys;
    final SimulatedRegistry registry = new SimulatedRegistry();
    final SimulatedServices registered = new SimulatedServices(this, registry);
    final Set<BlockingQueue<String>> logReaders = ConcurrentHashMap.newKeySet();

    private final String id = UUID.randomUUID().toString();
    private @Nullable Path dataFolder;
    private @Nullable Path certificateFolder;
    private final @Nullable CertifiedKey served;

    SimulatedAgent(String name, boolean server, SimulatedAcls acls, @Nullable CertifiedKey served) {
        this.served = served;
        this.keys = new IdentityKeyManager(served);
        this.acls = acls;
        this.name = name;
        this.server = server;

        this.entry = object().put("Node", name).put("Address", "127.0.0.1").put("ModifyIndex", 1);
        entry.putObject("Meta");
    }

    String defaultToken() {
        return slots.getOrDefault("default", "anonymous");
    }

    String agentToken() {
        return slots.getOrDefault("agent", defaultToken());
    }

    /** Returns whether a DNS query is answered. When one is not, a client logs only its call to a server, and a server nothing. */
    boolean answersDns() {
        boolean known = acls.knows(slots.getOrDefault("dns", defaultToken()));
        if (!known) {
            logFailedCall("Health.ServiceNodes", "ACL not found");
        }
        return known;
    }

    void syncChanges() {
        registry.syncChanges(
                acls, acls.knows(agentToken()) && acls.allows(agentToken(), "node", name, "write"), this::log);
    }

    /** From now on it has a data directory, as a real agent does. */
    void keepDataIn(Path folder) {
        dataFolder = folder;
        persist();
    }

    /** From now on it has certificate files, which a reload reads. */
    void keepCertificatesIn(Path folder, String authorityPem) throws IOException {
        certificateFolder = folder;
        Files.writeString(folder.resolve("ca.pem"), authorityPem);
        Files.writeString(folder.resolve("agent.pem"), requireNonNull(served).chainPem());
        AtomicFiles.writePrivate(
                folder.resolve("agent-key.pem"), served.keyPem().utf8());
    }

    void reload() {
        registered.reload();
        if (certificateFolder != null) {
            keys.replace(CertifiedKey.read(
                    InputFiles.read(certificateFolder.resolve("agent.pem")),
                    "agent.pem",
                    InputFiles.read(certificateFolder.resolve("agent-key.pem")),
                    "agent-key.pem",
                    List.of()));
        }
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
    void sync() {
        if (!acls.knows(agentToken())) {
            log(line("failed to sync remote state").put("error", "ACL not found"));
        } else {
            if (!entry.path("Meta").isEmpty()) {
                if (acls.allows(agentToken(), "node", name, "write")) {
                    setMeta(object());
                } else {
                    log(line("Node info update blocked by ACLs").put("node", name));
                }
            }
            registry.compare();
            syncChanges();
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
        log(line("Request error")
                .put("method", method)
                .put("url", "/v1/" + path)
                .put("from", "127.0.0.1:40000")
                .put("error", error));
    }

    private void logFailedCall(String method, String error) {
        if (!server) {
            log(line("RPC failed to server").put("method", method).put("error", "rpc error making call: " + error));
        }
    }

    ObjectNode member() {
        ObjectNode member = object().put("Name", name).put("Addr", "127.0.0.1").put("Status", 1);
        member.putObject("Tags")
                .put("id", id)
                .put("dc", SimulatedCluster.DATACENTER)
                .put("role", server ? "consul" : "node");
        return member;
    }

    ObjectNode self() {
        ObjectNode self = object();
        self.putObject("Config")
                .put("NodeName", name)
                .put("Datacenter", SimulatedCluster.DATACENTER)
                .put("Version", "1.21.0-simulated")
                .put("Server", server);
        ObjectNode debug = self.putObject("DebugConfig")
                .put("DNSDomain", "consul.")
                .put("DNSPort", 8600)
                .put("DataDir", dataFolder == null ? "" : dataFolder.toString())
                .put("EnableCentralServiceConfig", true)
                .put("MaxQueryTime", Durations.format(SimulatedCluster.MAX_QUERY_TIME))
                .put("AEInterval", Durations.format(SimulatedCluster.SYNC_INTERVAL));
        ObjectNode tls = debug.putObject("TLS");
        if (certificateFolder != null) {
            for (String port : List.of("HTTPS", "InternalRPC")) {
                tls.putObject(port)
                        .put("CAFile", certificateFolder.resolve("ca.pem").toString())
                        .put("CertFile", certificateFolder.resolve("agent.pem").toString());
            }
        }
        debug.putObject("ACLResolverSettings").put("ACLTokenTTL", "1s");
        debug.putObject("ACLTokens")
                .put("EnablePersistence", true)
                .put("ACLDNSToken", "hidden")
                .put("ACLConfigFileRegistrationToken", "hidden");
        return self;
    }

    Stream<Object> catalogChecks() {
        return Stream.concat(
                Stream.of(Map.of("Node", name, "CheckID", "serfHealth", "ServiceID", "", "Status", "passing")),
                registry.checks.inCatalog.values().stream());
    }

    static ObjectNode line(String message) {
        return object().put("@message", message);
    }

    private void log(ObjectNode line) {
        String text = line.put("@timestamp", Instant.now().toString()).toString();
        logReaders.forEach(reader -> reader.add(text));
    }
}
