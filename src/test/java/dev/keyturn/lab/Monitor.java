package dev.keyturn.lab;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Deadline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Acts as consul-esm does: it reads its token once, at its start; registers under a new ID with a TTL check that it
 * refreshes; competes for the leader's lock; and as leader deals the external nodes to the catalog's passing instances.
 * Removing its file "running" makes it restart, as a service manager would.
 */
public final class Monitor implements AutoCloseable {
    public static final List<String> EXTERNAL_NODES = List.of("ext-1", "ext-2", "ext-3", "ext-4");
    public static final String RULES = """
            service "consul-esm" { policy = "write" }
            node_prefix "" { policy = "read" }
            key_prefix "consul-esm/" { policy = "write" }
            session_prefix "" { policy = "write" }
            """;

    /** While set, a start fails. */
    public volatile boolean broken;

    private final RawConsul agent;
    private final Path folder;
    private final Repeating life;
    private volatile String id = "";
    private RawConsul api;
    private String session = "";
    private Deadline booting;

    /** The folder has its token, in the file "token". */
    public Monitor(RawConsul agent, Path folder, String secret) {
        this.agent = agent;
        this.folder = Io.get(() -> Files.createDirectories(folder));
        Io.write(folder.resolve("token"), secret);
        life = new Repeating(Duration.ofMillis(200), this::tick);
    }

    public String id() {
        return id;
    }

    /** The external nodes that are dealt to it. */
    public List<String> work(RawConsul admin) {
        RawConsul.Answer list = admin.call("GET", "kv/consul-esm/agents/" + id + "?raw", null);
        return list.status() == 404
                ? List.of()
                : list.json().path("Nodes").valueStream().map(JsonNode::asText).toList();
    }

    private void tick() {
        if (!Files.exists(folder.resolve("running"))) {
            stop();
            api = agent.as(Io.read(folder.resolve("token")).strip());
            booting = Deadline.after(Duration.ofMillis(700));
            Io.write(folder.resolve("running"), "");
        }
        if (booting != null) {
            if (broken || !booting.hasPassed()) {
                return;
            }
            booting = null;
            id = "consul-esm:" + UUID.randomUUID().toString().substring(0, 8);
            api.put(
                    "agent/service/register",
                    Map.of("ID", id, "Name", "consul-esm", "Meta", Map.of("external-source", "consul-esm")));
            api.put(
                    "agent/check/register",
                    Map.of(
                            "ID",
                            id + ":agent-ttl",
                            "Name",
                            "Consul External Service Monitor Alive",
                            "ServiceID",
                            id,
                            "TTL",
                            "3s",
                            "DeregisterCriticalServiceAfter",
                            "30m"));
        }
        api.call("PUT", "agent/check/update/" + id + ":agent-ttl", Map.of("Status", "passing"));
        if (session.isEmpty() || api.call("PUT", "session/renew/" + session, "").status() != 200) {
            RawConsul.Answer made = api.call("PUT", "session/create", Map.of("TTL", "2s", "LockDelay", "1ms"));
            session = made.status() == 200 ? made.json().path("ID").asText() : "";
        }
        if (!session.isEmpty()
                && api.call("PUT", "kv/consul-esm/leader?acquire=" + session, "")
                        .body()
                        .strip()
                        .equals("true")) {
            deal();
        }
    }

    private void deal() {
        RawConsul.Answer health = api.call("GET", "health/service/consul-esm?passing", null);
        if (health.status() != 200) {
            return;
        }
        List<String> instances = health.json().findValues("Service").stream()
                .map(each -> each.path("ID").asText())
                .sorted()
                .toList();
        List<Object> operations =
                new ArrayList<>(List.of(Map.of("KV", Map.of("Verb", "delete-tree", "Key", "consul-esm/agents/"))));
        for (String instance : instances) {
            List<String> share = EXTERNAL_NODES.stream()
                    .filter(node -> EXTERNAL_NODES.indexOf(node) % instances.size() == instances.indexOf(instance))
                    .toList();
            byte[] list = Io.get(() -> RawConsul.JSON.writeValueAsBytes(Map.of("Nodes", share, "Probes", List.of())));
            operations.add(Map.of("KV", Map.of("Verb", "set", "Key", "consul-esm/agents/" + instance, "Value", list)));
        }
        api.call("PUT", "txn", operations);
    }

    private void stop() {
        if (!id.isEmpty()) {
            api.call("PUT", "agent/service/deregister/" + id, "");
            api.call("PUT", "session/destroy/" + session, "");
        }
        id = "";
        session = "";
    }

    @Override
    public void close() {
        life.close();
        stop();
    }
}
