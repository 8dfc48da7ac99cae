package dev.keyturn.demo;

import static dev.keyturn.demo.SimulatedAcls.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Durations;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.demo.SimulatedCall.Refused;
import dev.keyturn.demo.SimulatedCall.Reply;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Answers one agent's routes for services and checks, and keeps their definitions. */
final class SimulatedServices {
    private static final String SIDECAR = "-sidecar-proxy";

    /** This holds what was registered through the API, as the agent writes it to its data directory, by the file's path there. */
    final Map<String, ObjectNode> stored = new TreeMap<>();

    private static final String HEALTH = "agent/health/service/id/";

    private final SimulatedAgent agent;
    private final SimulatedRegistry registry;
    /** This holds the token with which each proxy watches service-defaults, by the proxy's ID. */
    private final Map<String, String> watchTokens = new HashMap<>();

    SimulatedServices(SimulatedAgent agent, SimulatedRegistry registry) {
        this.agent = agent;
        this.registry = registry;
    }

    /** Answers the routes under agent/services, agent/checks, agent/service, agent/check and agent/health. */
    Reply answer(SimulatedCall call, String caller) {
        if (call.path().startsWith(HEALTH)) {
            return health(requireService(call.after(HEALTH)));
        }
        if (call.method().equals("GET")) {
            return Reply.of(call.path().equals("agent/checks") ? registry.checks.onAgent : shownServices());
        }
        String route = call.path().replaceFirst("(agent/\\w+/\\w+).*", "$1");
        String id = call.after(route).replaceFirst("^/", "");
        switch (route) {
            case "agent/service/register" -> register((ObjectNode) call.json(), caller);
            case "agent/check/register" -> {
                ObjectNode check = (ObjectNode) call.json();
                SimulatedCall.refuseFields(check, Set.of("CheckID", "ProxyHTTP", "ProxyGRPC")::contains);
                String checkId = check.path("ID").asText(check.path("Name").asText());
                String serviceId = check.path("ServiceID").asText("");
                registerCheck(checkId, serviceId, check.remove(List.of("ID", "ServiceID")), caller);
            }
            case "agent/check/deregister" -> registry.checks.remove(id);
            case "agent/check/pass" -> setStatus(id, "passing", "");
            case "agent/check/fail" -> setStatus(id, "critical", "");
            case "agent/service/deregister" -> registry.deregister(requireService(id));
            case "agent/service/maintenance" -> {
                String checkId = HealthCheck.maintenanceOf(requireService(id));
                if ("true".equals(call.query().get("enable"))) {
                    ObjectNode reason = object().put("Notes", call.query().getOrDefault("reason", ""));
                    store("checks", checkId, object().set("Check", addCheck(checkId, id, reason, caller)), caller);
                } else {
                    registry.checks.remove(checkId);
                }
            }
            default -> throw new Refused(404, "Invalid URL path");
        }
        stored.values()
                .removeIf(file -> file.has("Check")
                        ? !registry.checks.onAgent.containsKey(
                                file.at("/Check/CheckID").asText())
                        : !registry.services.onAgent.containsKey(
                                file.at("/Service/ID").asText()));
        return new Reply(200, "");
    }

    /** Takes the body of agent/service/register. An empty token stands for a definition in the agent's configuration. */
    void register(ObjectNode body, String token) {
        SimulatedCall.refuseFields(body, Set.of("Service", "PeerName", "CreateIndex", "ModifyIndex")::contains);
        String name = body.path("Name").asText();
        String id = body.path("ID").asText(name);
        JsonNode sidecar = body.path("Connect") instanceof ObjectNode connect ? connect.remove("SidecarService") : null;
        List<JsonNode> checks = Stream.concat(
                        Stream.ofNullable(body.get("Check")),
                        body.path("Checks").valueStream())
                .toList();
        ObjectNode service = body.remove(List.of("Name", "Check", "Checks", "Token"))
                .put("ID", id)
                .put("Service", name)
                .put("PeerName", "");
        ObjectNode before = registry.services.onAgent.get(id);
        store("services", id, object().set("Service", service.deepCopy()), token);
        if (service.has("Kind")) {
            watchTokens.put(id, token.isEmpty() ? agent.agentToken() : token);
            if (before != null && before.at("/Proxy/Config").has("protocol")) {
                service.withObject("/Proxy/Config").set("protocol", before.at("/Proxy/Config/protocol"));
            }
        }
        registry.services.put(id, service, token);
        for (JsonNode check : checks) {
            String checkId = check.path("CheckID").asText("service:" + id);
            ObjectNode definition = check.deepCopy();
            registerCheck(checkId, id, definition, token);
        }
        if (sidecar instanceof ObjectNode proxy) {
            proxy.put("ID", id + SIDECAR).put("Name", name + SIDECAR).put("Kind", "connect-proxy");
            proxy.withObjectProperty("Proxy")
                    .put("DestinationServiceName", name)
                    .put("DestinationServiceID", id);
            register(proxy, proxy.path("Token").asText(token));
        }
    }

    void setStatus(String checkId, String status, String output) {
        ObjectNode check = requireNonNull(registry.checks.onAgent.get(checkId)).deepCopy();
        registry.checks.put(
                checkId,
                check.put("Status", status).put("Output", output),
                registry.checks.tokens.getOrDefault(checkId, ""));
    }

    /** A proxy that has no token watches with the agent token of this moment from now on. */
    void reload() {
        watchTokens.replaceAll(
                (id, token) -> registry.services.tokens.getOrDefault(id, "").isEmpty() ? agent.agentToken() : token);
    }

    /** Hands a service-defaults entry to that service's proxies, if their watches still work. */
    void apply(JsonNode defaults) {
        watchTokens.forEach((id, token) -> {
            ObjectNode proxy = registry.services.onAgent.get(id);
            if (proxy != null
                    && proxy.at("/Proxy/DestinationServiceName").equals(defaults.path("Name"))
                    && agent.acls.knows(token)) {
                ObjectNode merged = proxy.deepCopy();
                merged.withObject("/Proxy/Config").set("protocol", defaults.path("Protocol"));
                registry.services.put(id, merged, registry.services.tokens.getOrDefault(id, ""));
            }
        });
    }

    private void registerCheck(String id, String serviceId, ObjectNode definition, String token) {
        if (definition.has("H2PING") && !definition.has("H2PingUseTLS")) {
            definition.put("H2PingUseTLS", true);
        }
        if (definition.path("TTL").isTextual()) {
            definition.put(
                    "TTL", Durations.parse(definition.path("TTL").asText()).toNanos());
        }
        ObjectNode file = object().set("Check", addCheck(id, serviceId, definition, token));
        store("checks", id, file.set("ChkType", definition), token);
    }

    /** A check that is there already keeps its state. */
    private ObjectNode addCheck(String id, String serviceId, JsonNode definition, String token) {
        String type = Stream.of("TTL", "HTTP", "TCP", "H2PING")
                .filter(definition::has)
                .findFirst()
                .orElse("maintenance");
        JsonNode state = requireNonNullElse(registry.checks.onAgent.get(id), definition);
        ObjectNode check = object().put("Node", agent.name)
                .put("CheckID", id)
                .put("Name", definition.path("Name").asText(id))
                .put("Status", state.path("Status").asText("critical"))
                .put("Notes", definition.path("Notes").asText(""))
                .put("Output", state.path("Output").asText(""))
                .put("ServiceID", serviceId)
                .put("ServiceName", serviceId.isEmpty() ? "" : nameOf(serviceId))
                .put("Type", definition.has("AliasNode") ? "alias" : type.toLowerCase(Locale.ROOT))
                .put("Interval", definition.path("Interval").asText(""))
                .put("Timeout", definition.path("Timeout").asText(""));
        registry.checks.put(id, check, token);
        return check.deepCopy();
    }

    private String nameOf(String serviceId) {
        ObjectNode service = registry.services.onAgent.get(serviceId);
        if (service == null) {
            throw new Refused(404, "ServiceID \"" + serviceId + "\" does not exist");
        }
        return service.path("Service").asText();
    }

    private void store(String folder, String id, ObjectNode file, String token) {
        if (!token.isEmpty()) {
            stored.put(folder + "/" + HexFormat.of().formatHex(id.getBytes(UTF_8)), file.put("Token", token));
        }
    }

    /** Beside named ports, the agent shows the default one as the port. The catalog does not. */
    private Map<String, ObjectNode> shownServices() {
        Map<String, ObjectNode> shown = new TreeMap<>();
        registry.services.onAgent.forEach((id, service) -> {
            ObjectNode copy = service.deepCopy();
            service.path("Ports")
                    .valueStream()
                    .filter(port -> port.path("Default").asBoolean())
                    .forEach(port -> copy.set("Port", port.path("Port")));
            shown.put(id, copy);
        });
        return shown;
    }

    /** The node's own checks count for each of its services. */
    private Reply health(String id) {
        List<ObjectNode> checks = registry.checks.onAgent.values().stream()
                .filter(check ->
                        List.of(id, "").contains(check.path("ServiceID").asText("")))
                .toList();
        List<String> states =
                checks.stream().map(check -> check.path("Status").asText()).toList();
        String worst = states.contains("critical") ? "critical" : states.contains("warning") ? "warning" : "passing";
        return new Reply(
                worst.equals("critical") ? 503 : worst.equals("warning") ? 429 : 200,
                Reply.of(Map.of(
                                "AggregatedStatus",
                                worst,
                                "Service",
                                requireNonNull(shownServices().get(id)),
                                "Checks",
                                checks))
                        .body());
    }

    private String requireService(String id) {
        if (!registry.services.onAgent.containsKey(id)) {
            throw new Refused(404, "Unknown service ID");
        }
        return id;
    }
}
