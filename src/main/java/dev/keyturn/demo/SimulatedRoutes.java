package dev.keyturn.demo;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.demo.SimulatedCall.Refused;
import dev.keyturn.demo.SimulatedCall.Reply;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Answers the calls to the simulated API. Its caller holds the cluster's lock. */
record SimulatedRoutes(
        Map<String, SimulatedAgent> agents,
        SimulatedAcls acls,
        SimulatedKv kv,
        SimulatedQueries queries,
        List<ObjectNode> connectRoots,
        Consumer<SimulatedAgent> syncSoon) {

    Reply answer(SimulatedCall call) {
        SimulatedAgent agent = requireNonNull(agents.get(call.node()));
        try {
            String caller = call.token().isEmpty() ? agent.defaultToken() : call.token();
            acls.resolve(caller);
            return switch (call.path().replaceFirst("/.*", "")) {
                case "acl" -> acls.answer(call, caller);
                case "kv" -> kv.answer(call, caller);
                case "query" -> queries.answer(call, caller);
                case "agent" -> agentRoute(agent, call, caller);
                default -> clusterRoute(call, caller);
            };
        } catch (Refused e) {
            String query = call.query().keySet().stream().collect(joining("=&", "?", "="));
            agent.logRefusal(call.method(), call.path() + query, requireNonNull(e.getMessage()));
            return new Reply(e.status, requireNonNull(e.getMessage()));
        }
    }

    private Reply agentRoute(SimulatedAgent agent, SimulatedCall call, String caller) {
        if (call.path().startsWith("agent/token/")) {
            acls.require(caller, "agent", agent.name, "write");
            String token = call.json().path("Token").asText();
            String slot = call.after("agent/token/");
            String before = token.isEmpty() ? agent.slots.remove(slot) : agent.slots.put(slot, token);
            if (!token.equals(requireNonNullElse(before, ""))
                    && List.of("agent", "default").contains(slot)) {
                syncSoon.accept(agent);
            }
            agent.persist();
            return new Reply(200, "");
        }
        if (call.path().matches("agent/(checks|services|service/.+|check/.+|health/service/id/.+)")) {
            Reply reply = agent.registered.answer(call, caller);
            if (!call.method().equals("GET")) {
                agent.persist();
                agent.syncChanges();
            }
            return reply;
        }
        return switch (call.path()) {
            case "agent/members" ->
                Reply.of(readable(caller).map(SimulatedAgent::member).toList());

            case "agent/reload" -> {
                acls.require(caller, "agent", agent.name, "write");
                agent.reload();
                yield new Reply(200, "");
            }
            case "agent/self", "agent/monitor" -> {
                acls.require(caller, "agent", agent.name, "read");
                yield Reply.of(agent.self());
            }
            default -> throw new Refused(404, "Invalid URL path");
        };
    }

    private Reply clusterRoute(SimulatedCall call, String caller) {
        String path = call.path();
        if (path.matches("(catalog|health)/node/.+")) {
            Optional<SimulatedAgent> node = Optional.ofNullable(
                            agents.get(path.substring(path.indexOf("/node/") + "/node/".length())))
                    .filter(each -> acls.allows(caller, "node", each.name, "read"));
            return Reply.of(
                    path.startsWith("health")
                            ? node.stream()
                                    .flatMap(SimulatedAgent::catalogChecks)
                                    .toList()
                            : node.map(each -> Map.of("Node", each.entry, "Services", each.registry.services.inCatalog))
                                    .orElse(null));
        }
        return switch (path) {
            case "catalog/datacenters" -> Reply.of(List.of(SimulatedCluster.DATACENTER));
            case "catalog/nodes" ->
                Reply.of(readable(caller).map(each -> each.entry).toList());
            case "catalog/services" ->
                Reply.of(readable(caller)
                        .flatMap(each -> each.registry.services.inCatalog.values().stream())
                        .map(service -> service.path("Service").asText())
                        .distinct()
                        .collect(Collectors.toMap(name -> name, name -> List.of())));
            case "health/state/any" ->
                Reply.of(readable(caller).flatMap(SimulatedAgent::catalogChecks).toList());
            case "operator/autopilot/health" ->
                Reply.of(Map.of(
                        "Servers",
                        agents.values().stream()
                                .filter(each -> each.server)
                                .map(each -> Map.of("Name", each.name, "Healthy", true, "LastIndex", acls.index()))
                                .toList()));
            case "internal/acl/authorize" ->
                Reply.of(call.json()
                        .valueStream()
                        .map(asked -> Map.of(
                                "Allow",
                                acls.allows(
                                        caller,
                                        asked.path("Resource").asText(),
                                        asked.path("Segment").asText(),
                                        asked.path("Access").asText())))
                        .toList());
            case "connect/ca/roots" -> Reply.of(Map.of("TrustDomain", "simulated.consul", "Roots", connectRoots));
            case "status/leader" -> Reply.of("127.0.0.1:8300");
            case "session/list" -> Reply.of(List.of());
            case "config" -> {
                agents.values().forEach(each -> each.registered.apply(call.json()));
                yield Reply.of(true);
            }
            case "catalog/register" -> register(call.json());
            case "catalog/deregister" -> {
                agentOf(call.json()).registry.unlist(call.json());
                yield Reply.of(true);
            }
            case "txn" -> new SimulatedTxn(agents, acls).answer(call.json(), caller);
            default -> throw new Refused(404, "Invalid URL path");
        };
    }

    private SimulatedAgent agentOf(JsonNode body) {
        return requireNonNull(agents.get(body.path("Node").asText()));
    }

    private Reply register(JsonNode body) {
        SimulatedAgent node = agentOf(body);
        if (!body.path("SkipNodeUpdate").asBoolean()) {
            node.entry.remove("Locality");
            Optional.ofNullable(body.get("Locality")).ifPresent(locality -> node.entry.set("Locality", locality));
            node.setMeta(body.path("NodeMeta"));
        }
        if (body.path("Service") instanceof ObjectNode service) {
            node.registry.list(node.registry.services, service);
        }
        Stream.concat(Stream.ofNullable(body.get("Check")), body.path("Checks").valueStream())
                .forEach(
                        check -> node.registry.list(node.registry.checks, ((ObjectNode) check).put("Node", node.name)));
        return Reply.of(true);
    }

    private Stream<SimulatedAgent> readable(String caller) {
        return agents.values().stream().filter(agent -> acls.allows(caller, "node", agent.name, "read"));
    }
}
