package dev.keyturn.practice;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.consul.HealthCheck;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One node's services and checks, on its agent and in the catalog. Each part keeps the token that registered it. */
final class SimulatedRegistry {
    private final String node;
    private final Parts services = new Parts("service");
    private final Parts checks = new Parts("check");

    /** Services or checks, by ID. An empty token stands for one that always works. */
    private static final class Parts {
        final String noun;
        final Map<String, ObjectNode> onAgent = new TreeMap<>();
        final Map<String, ObjectNode> inCatalog = new TreeMap<>();
        final Map<String, String> tokens = new HashMap<>();

        Parts(String noun) {
            this.noun = noun;
        }

        void add(String id, ObjectNode part, String token) {
            onAgent.put(id, part);
            tokens.put(id, token);
        }
    }

    SimulatedRegistry(String node) {
        this.node = node;
    }

    void register(String id, String name, String token) {
        services.add(id, SimulatedAcls.object().put("ID", id).put("Service", name), token);
    }

    void registerCheck(String id, String serviceId, String status, String notes, String token) {
        checks.add(
                id,
                SimulatedAcls.object()
                        .put("Node", node)
                        .put("CheckID", id)
                        .put("ServiceID", serviceId)
                        .put("Type", "ttl")
                        .put("Status", status)
                        .put("Notes", notes),
                token);
    }

    void expire(String checkId) {
        requireNonNull(checks.onAgent.get(checkId)).put("Status", "critical").put("Output", "TTL expired");
    }

    void deregister(String id) {
        services.onAgent.remove(id);
        checks.onAgent
                .values()
                .removeIf(check -> check.path("ServiceID").asText().equals(id));
    }

    /** Makes the catalog follow the agent, as far as each part's token is known. */
    void sync(SimulatedAcls acls, Consumer<Map<String, String>> log) {
        for (Parts parts : List.of(services, checks)) {
            for (String id : Stream.concat(parts.onAgent.keySet().stream(), parts.inCatalog.keySet().stream())
                    .distinct()
                    .toList()) {
                ObjectNode own = parts.onAgent.get(id);
                String token = parts.tokens.getOrDefault(id, "anonymous");
                if (Objects.equals(own, parts.inCatalog.get(id))) {
                    continue;
                }
                if (token.equals("anonymous") || (!token.isEmpty() && !acls.knows(token))) {
                    log.accept(Map.of("@message", "Registration blocked by ACLs", parts.noun, id));
                } else if (own == null) {
                    parts.inCatalog.remove(id);
                } else {
                    parts.inCatalog.put(id, own.deepCopy());
                }
            }
        }
    }

    Map<String, ObjectNode> listedServices() {
        return services.inCatalog;
    }

    Stream<ObjectNode> listedChecks() {
        return checks.inCatalog.values().stream();
    }

    /** The routes under agent/services, agent/checks and agent/service. */
    SimulatedCall.Reply agentRoute(SimulatedCall call, String caller) {
        if (call.method().equals("GET")) {
            return SimulatedCall.Reply.of(call.path().equals("agent/services") ? services.onAgent : checks.onAgent);
        }
        String id = call.path().replaceFirst("agent/(service|check)/\\w+/?", "");
        if (call.path().startsWith("agent/check/deregister/")) {
            checks.onAgent.remove(id);
        } else if (call.path().equals("agent/service/register")) {
            JsonNode body = call.json();
            register(body.path("ID").asText(), body.path("Name").asText(), caller);
            body.path("Checks")
                    .forEach(check -> registerCheck(
                            check.path("CheckID").asText(),
                            body.path("ID").asText(),
                            check.path("Status").asText(),
                            "",
                            caller));
        } else if (!services.onAgent.containsKey(id)) {
            throw new SimulatedCall.Refused(404, "Unknown service ID");
        } else if (call.path().startsWith("agent/service/deregister/")) {
            deregister(id);
        } else if ("true".equals(call.query().get("enable"))) {
            registerCheck(
                    HealthCheck.maintenanceOf(id), id, "critical", call.query().getOrDefault("reason", ""), caller);
        } else {
            checks.onAgent.remove(HealthCheck.maintenanceOf(id));
        }
        return new SimulatedCall.Reply(200, "");
    }

    /** The body of catalog/register, or of a transaction on a check. */
    void list(JsonNode body) {
        if (body.path("Check") instanceof ObjectNode check) {
            checks.inCatalog.put(check.path("CheckID").asText(), check.put("Node", node));
        }
        if (body.path("Service") instanceof ObjectNode service) {
            services.inCatalog.put(service.path("ID").asText(), service);
        }
    }

    void unlist(JsonNode body) {
        services.inCatalog.remove(body.path("ServiceID").asText());
        checks.inCatalog
                .values()
                .removeIf(check -> check.path("CheckID").equals(body.path("CheckID"))
                        || check.path("ServiceID").equals(body.path("ServiceID")));
    }
}
