package dev.keyturn.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.keyturn.base.Durations;
import dev.keyturn.base.Secret;
import dev.keyturn.demo.SimulatedCall.Refused;
import dev.keyturn.demo.SimulatedCall.Reply;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Simulates tokens, policies and roles. Rules are understood only in the one-line forms that the simulation's users write. */
final class SimulatedAcls {
    private static final String MANAGEMENT = "00000000-0000-0000-0000-000000000001";
    private static final String ANONYMOUS = "00000000-0000-0000-0000-000000000002";
    private static final Pattern RULE = Pattern.compile(
            "(\\w+?)(_prefix)?\\s+\"([^\"]*)\"\\s*\\{\\s*policy\\s*=\\s*\"(\\w+)\"|(acl|operator)\\s*=\\s*\"(\\w+)\"");

    private final Map<String, ObjectNode> tokens = new LinkedHashMap<>();
    private final Map<String, ObjectNode> bySecret = new HashMap<>();
    private final Map<String, ObjectNode> policiesAndRoles = new HashMap<>();
    private final Map<String, List<MatchResult>> parsed = new HashMap<>();
    private long index;

    /** New tokens are dated by this. */
    Clock clock = Clock.systemUTC();

    SimulatedAcls(Secret management, Instant created) {
        define(object().put("ID", MANAGEMENT)
                .put("Name", "global-management")
                .put(
                        "Rules",
                        "acl = \"write\"\noperator = \"write\"\n"
                                + Stream.of("agent", "key", "node", "query", "service", "session")
                                        .map(resource -> resource + "_prefix \"\" { policy = \"write\" }\n")
                                        .collect(joining())));
        ObjectNode initial =
                object().put("SecretID", management.reveal()).put("Description", "Initial Management Token");
        initial.putArray("Policies").addObject().put("ID", MANAGEMENT);
        create(initial, created);
        create(
                object().put("AccessorID", ANONYMOUS)
                        .put("SecretID", "anonymous")
                        .put("Description", "Anonymous Token"),
                created);
    }

    static ObjectNode object() {
        return SimulatedCall.JSON.createObjectNode();
    }

    Reply answer(SimulatedCall call, String caller) {
        if (call.path().equals("acl/token/self")) {
            return Reply.of(resolve(caller));
        }
        boolean reading = call.method().equals("GET");
        require(caller, "acl", "", reading ? "read" : "write");
        boolean showSecrets = allows(caller, "acl", "", "write");
        UnaryOperator<ObjectNode> shown =
                token -> showSecrets ? token : token.deepCopy().put("SecretID", "<hidden>");
        if (call.path().equals("acl/tokens")) {
            return Reply.of(tokens.values().stream()
                    .filter(SimulatedAcls::isLive)
                    .map(shown)
                    .toList());
        }
        if (call.path().matches("acl/(policies|roles)")) {
            return Reply.of(policiesAndRoles.values().stream()
                    .filter(each -> each.has("Rules") == call.path().equals("acl/policies"))
                    .toList());
        }
        if (call.path().equals("acl/token")) {
            return Reply.of(create((ObjectNode) call.json(), clock.instant()));
        }
        if (call.path().matches("acl/(policy|role)")) {
            return Reply.of(define((ObjectNode) call.json()));
        }
        String id = call.path().replaceFirst(".*/", "");
        ObjectNode target = (call.path().startsWith("acl/token/") ? tokens : policiesAndRoles).get(id);
        if (target == null || !isLive(target)) {
            throw new Refused(
                    reading && call.path().startsWith("acl/token/") ? 403 : 404,
                    reading ? "token does not exist: ACL not found" : "Cannot find token to delete");
        }
        if (reading) {
            return Reply.of(shown.apply(target));
        }
        if (call.method().equals("PUT")) {
            ObjectNode next = (ObjectNode) call.json();
            Stream.of("SecretID", "CreateTime", "CreateIndex").forEach(field -> next.set(field, target.get(field)));
            return Reply.of(store(next));
        }
        if (target.path("SecretID").asText().equals(caller)) {
            throw new Refused(500, "Deletion of the request's authorization token is not permitted");
        }
        tokens.remove(id);
        policiesAndRoles.remove(id);
        bySecret.remove(target.path("SecretID").asText());
        return Reply.of(true);
    }

    ObjectNode define(ObjectNode policyOrRole) {
        policyOrRole.putIfAbsent("ID", TextNode.valueOf(UUID.randomUUID().toString()));
        link(policyOrRole);
        policiesAndRoles.put(policyOrRole.path("ID").asText(), policyOrRole);
        return policyOrRole;
    }

    ObjectNode create(ObjectNode token, Instant now) {
        token.putIfAbsent("AccessorID", TextNode.valueOf(UUID.randomUUID().toString()));
        token.putIfAbsent("SecretID", TextNode.valueOf(UUID.randomUUID().toString()));
        if (tokens.containsKey(token.path("AccessorID").asText())
                || bySecret.containsKey(token.path("SecretID").asText())) {
            throw new Refused(500, "Invalid Token: AccessorID is already in use");
        }
        if (!isLive(token)) {
            throw new Refused(500, "ExpirationTime cannot be before CreateTime");
        }
        if (token.has("ExpirationTTL")) {
            token.put(
                    "ExpirationTime",
                    now.plus(Durations.parse(token.remove("ExpirationTTL").asText()))
                            .toString());
        }
        token.putIfAbsent("Local", BooleanNode.FALSE);
        return store(token.put("CreateTime", now.toString()).put("CreateIndex", index + 1));
    }

    boolean knows(String secret) {
        ObjectNode token = bySecret.get(secret);
        return token != null && isLive(token);
    }

    ObjectNode resolve(String secret) {
        if (!knows(secret)) {
            throw new Refused(403, "token does not exist: ACL not found");
        }
        return requireNonNull(bySecret.get(secret));
    }

    void require(String secret, String resource, String name, String access) {
        if (!allows(secret, resource, name, access)) {
            throw new Refused(403, "Permission denied");
        }
    }

    boolean allows(String secret, String resource, String name, String access) {
        return parsed
                .computeIfAbsent(
                        rulesOf(resolve(secret)),
                        text -> RULE.matcher(text).results().toList())
                .stream()
                .anyMatch(rule -> {
                    boolean named = rule.group(1) != null;
                    boolean applies = named
                            ? rule.group(1).equals(resource)
                                    && (rule.group(2) == null
                                            ? name.equals(rule.group(3))
                                            : name.startsWith(rule.group(3)))
                            : rule.group(5).equals(resource);
                    return applies && List.of("write", access).contains(rule.group(named ? 4 : 6));
                });
    }

    long index() {
        return index;
    }

    private String rulesOf(JsonNode owner) {
        StringBuilder rules = new StringBuilder(owner.path("Rules").asText("")).append('\n');
        Stream.of("Policies", "Roles")
                .flatMap(field -> owner.path(field).valueStream())
                .map(link -> policiesAndRoles.get(link.path("ID").asText()))
                .filter(Objects::nonNull)
                .forEach(linked -> rules.append(rulesOf(linked)));
        owner.path("NodeIdentities")
                .forEach(identity -> rules.append("node " + identity.get("NodeName") + " { policy = \"write\" }\n"));
        owner.path("ServiceIdentities")
                .forEach(identity ->
                        rules.append("service " + identity.get("ServiceName") + " { policy = \"write\" }\n"));
        return rules.toString();
    }

    private ObjectNode store(ObjectNode token) {
        link(token);
        tokens.put(token.path("AccessorID").asText(), token.put("ModifyIndex", ++index));
        bySecret.put(token.path("SecretID").asText(), token);
        return token;
    }

    /** Completes each link, given by ID or by name, with the other. */
    private void link(ObjectNode owner) {
        Stream.of("Policies", "Roles")
                .flatMap(field -> owner.path(field).valueStream())
                .forEach(link -> {
                    String key = link.has("ID") ? "ID" : "Name";
                    ObjectNode linked = policiesAndRoles.values().stream()
                            .filter(each -> each.path(key).equals(link.path(key)))
                            .findFirst()
                            .orElseThrow(() -> new Refused(500, "No such ACL policy or role"));
                    ((ObjectNode) link)
                            .put("ID", linked.path("ID").asText())
                            .put("Name", linked.path("Name").asText());
                });
    }

    private static boolean isLive(ObjectNode token) {
        return !token.has("ExpirationTime")
                || Instant.parse(token.path("ExpirationTime").asText()).isAfter(Instant.now());
    }
}
