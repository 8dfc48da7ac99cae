package dev.keyturn.consul.acl;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.net.FanOut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads and writes tokens, policies and roles. */
public record AclApi(ConsulTransport consul) {
    private static final int QUESTIONS_PER_CALL = 64;
    private static final Duration REPLICATION = Duration.ofSeconds(10);
    private static final Set<String> BY_NODE = Set.of("node", "agent", "session");

    /** Returns the token that Keyturn signs in with. */
    public AclToken self() {
        ConsulReply reply = consul.get("acl/token/self");
        if (!reply.json().has("AccessorID")) {
            throw reply.notConsul();
        }
        return AclToken.of(reply.json());
    }

    /** Returns whether the token ends within that time by Consul's clock, which alone decides. */
    public boolean expiresWithin(AclToken token, Duration time) {
        return token.expires().isPresent()
                && consul.get("acl/token/self")
                        .time()
                        .filter(now -> token.hasExpired(now.plus(time)))
                        .isPresent();
    }

    /** Returns the token with this secret, from the answering server's own copy of the state. */
    public Optional<AclToken> resolve(Secret secret) {
        return whole(secret, "stale").map(TokenWithSecret::token);
    }

    /** Returns whether the leader knows a token with this secret. */
    public boolean exists(Secret secret) {
        return current(secret).isPresent();
    }

    /** Returns the token with this secret, as the leader has it. */
    public Optional<AclToken> current(Secret secret) {
        return whole(secret, "consistent").map(TokenWithSecret::token);
    }

    public Optional<TokenWithSecret> whole(Secret secret, String mode) {
        ConsulCall call =
                ConsulCall.get("acl/token/self").query(mode, "").asProbe().as(secret);
        // With no default token, a newer agent answers a tokenless call with 403 or 404 in several wordings.
        return consul.trySend(
                        call,
                        e -> e.isTokenNotFound() || (secret.isEmpty() && (e.status() == 403 || e.status() == 404)))
                .map(reply -> TokenWithSecret.of(reply.json()));
    }

    /** Returns all tokens. Newer servers list the secrets too; they are dropped. */
    public List<AclToken> tokens() {
        return consul.get("acl/tokens").list(AclToken::of);
    }

    /** Returns the secrets of these tokens by accessor, as far as Keyturn may read them. An older server has to be asked for each. */
    public Map<String, Secret> secretsOf(Set<String> accessors) {
        return FanOut.present(
                        consul.get("acl/tokens")
                                .elements()
                                .filter(json -> accessors.contains(
                                        json.path("AccessorID").asText("")))
                                .toList(),
                        json -> json.has("SecretID")
                                ? Optional.of(TokenWithSecret.of(json))
                                : token(json.path("AccessorID").asText("")))
                .stream()
                .filter(whole -> !whole.secret().isEmpty())
                .collect(Collectors.toMap(TokenWithSecret::accessor, TokenWithSecret::secret));
    }

    /** Returns all policies or all roles. */
    public List<GrantSource> sources(Grant.Kind kind) {
        return consul.get(kind == Grant.Kind.ROLE ? "acl/roles" : "acl/policies")
                .list(json -> GrantSource.of(kind, json));
    }

    public Optional<TokenWithSecret> token(String accessor) {
        return consul.trySend(ConsulCall.get("acl/token", accessor).query("consistent", ""), this::isTargetMissing)
                .map(reply -> TokenWithSecret.of(reply.json()));
    }

    /** Reads a token that was listed a moment ago, and throws if it is gone. */
    public TokenWithSecret listed(String accessor) {
        return token(accessor)
                .orElseThrow(
                        () -> new KeyturnException(ErrorCode.UNKNOWN_TOKEN, "the token has just been deleted", ""));
    }

    /** Creates the token unless an earlier try, whose reply was lost, already did. The caller reads it back. */
    public void create(TokenWithSecret whole) {
        consul.trySend(
                ConsulCall.put("acl/token").json(whole.token().body(whole.secret())),
                e -> e.says("already in use") && token(whole.accessor()).isPresent());
    }

    /** Creates it, and returns it as the server has it. */
    public TokenWithSecret createAndRead(TokenWithSecret whole) {
        create(whole);
        // A secondary datacenter has a global token only once it has replicated.
        Cancellation.never()
                .waitUntil(REPLICATION, () -> token(whole.accessor()).isPresent());
        return token(whole.accessor())
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.NOT_CREATED,
                        "Consul does not have the token that it accepted",
                        "check the servers' health"));
    }

    /**
     * Creates a policy. It may be repeated: one of that name is left as it is.
     *
     * @param rights one with an empty segment is for all names
     * @param datacenters none for all
     */
    public void createPolicy(String name, String description, List<Permission> rights, List<String> datacenters) {
        ObjectNode policy = ConsulReply.object()
                .put("Name", name)
                .put("Description", description)
                .put("Rules", rulesFor(rights));
        datacenters.forEach(policy.putArray("Datacenters")::add);
        consul.trySend(ConsulCall.put("acl/policy").json(policy), e -> e.says("already exists"));
    }

    public static String rulesFor(List<Permission> rights) {
        return rights.stream().map(AclApi::ruleFor).collect(joining());
    }

    private static String ruleFor(Permission right) {
        if (Set.of("operator", "keyring").contains(right.resource())) {
            return right.resource() + " = \"" + right.access() + "\"\n";
        }
        return right.resource() + (right.segment().isEmpty() ? "_prefix " : " ") + TextNode.valueOf(right.segment())
                + " { policy = \"" + right.access() + "\" }\n";
    }

    public void deletePolicy(String name) {
        policyNamed(name, "")
                .ifPresent(
                        id -> consul.trySend(ConsulCall.delete("acl/policy", id), e -> e.says("Cannot find policy")));
    }

    /** Returns the policy's ID. Consul 1.7 cannot look one up by name. */
    Optional<String> policyNamed(String name, String datacenter) {
        return consul.getIn(datacenter, "acl/policies")
                .elements()
                .filter(json -> json.path("Name").asText("").equals(name))
                .map(json -> json.path("ID").asText(""))
                .findFirst();
    }

    /** Consul lets no token delete itself, so another does it, which is then left without grants for the minute that it lasts. */
    public void deleteOwn(String accessor) {
        TokenWithSecret helper = createAndRead(
                TokenWithSecret.fresh("Keyturn, signing off", AclToken.MANAGEMENT_POLICY, Duration.ofSeconds(65)));
        consul.send(ConsulCall.delete("acl/token", accessor).as(helper.secret()));
        AclToken bare = helper.token().withoutGrants(helper.token().description());
        consul.send(ConsulCall.put("acl/token", helper.accessor())
                .json(bare.body(helper.secret()))
                .as(helper.secret()));
    }

    /** Replaces the description and every grant. */
    public void replace(TokenWithSecret whole) {
        consul.send(
                ConsulCall.put("acl/token", whole.accessor()).json(whole.token().body(whole.secret())));
    }

    public void delete(String accessor) {
        consul.trySend(ConsulCall.delete("acl/token", accessor), this::isTargetMissing);
    }

    /** Returns a saved token as it can be created today. */
    public TokenWithSecret withoutDeadLinks(TokenWithSecret whole) {
        return new TokenWithSecret(
                whole.token().withLinks(grant -> linked(grant).isPresent()), whole.secret());
    }

    /** Returns a policy's rules, or empty if the policy is gone. */
    public Optional<String> rules(Grant policy) {
        return linked(policy).map(json -> json.path("Rules").asText(""));
    }

    public List<Grant> grantsOfRole(Grant role) {
        return linked(role).map(Grant::of).orElse(List.of());
    }

    /**
     * Returns which of these the token may do, as the answering agent sees it, cache and all. The route is internal to
     * Consul, so the answer is empty, for unknown, where it is absent.
     */
    public Optional<Set<Permission>> allowed(Secret token, List<Permission> asked) {
        Set<Permission> allowed = new HashSet<>();
        // A policy may hold in some datacenters only, so each node's own is asked.
        Map<String, List<Permission>> byDatacenter = asked.stream()
                .collect(Collectors.groupingBy(each -> locate(each).datacenter()));
        for (Map.Entry<String, List<Permission>> part : byDatacenter.entrySet()) {
            Optional<Set<Permission>> answer = allowedAmong(part.getKey(), token, part.getValue());
            if (answer.isEmpty()) {
                return answer;
            }
            allowed.addAll(answer.get());
        }
        return Optional.of(allowed);
    }

    private ConsulTransport.Located locate(Permission right) {
        return BY_NODE.contains(right.resource())
                ? consul.locate(right.segment())
                : new ConsulTransport.Located("", right.segment());
    }

    /** Of many questions, one is asked for all that the token's present rules cannot tell apart, whatever an agent has cached. */
    private Optional<Set<Permission>> allowedAmong(String datacenter, Secret token, List<Permission> asked) {
        Optional<RuleNames> names = asked.size() > QUESTIONS_PER_CALL ? namesInRules(token) : Optional.empty();
        if (names.isEmpty()) {
            return allowedIn(datacenter, token, asked);
        }
        Collection<List<Permission>> alike = asked.stream()
                .collect(Collectors.groupingBy(
                        each -> names.get().likeness(each, locate(each).node())))
                .values();
        List<Permission> samples = alike.stream().map(group -> group.get(0)).toList();
        return allowedIn(datacenter, token, samples)
                .map(allowed -> alike.stream()
                        .filter(group -> allowed.contains(group.get(0)))
                        .flatMap(List::stream)
                        .collect(toSet()));
    }

    private Optional<RuleNames> namesInRules(Secret secret) {
        try {
            return resolve(secret)
                    .filter(token -> !token.isLegacy())
                    .flatMap(token -> RuleNames.of(withoutRoles(token.grants()), this::rules));
        } catch (ConsulException e) {
            // Keyturn's own token may not read policies.
            return Optional.empty();
        }
    }

    /** Replaces each role by its grants. One that is gone stays as it is. */
    private List<Grant> withoutRoles(List<Grant> grants) {
        List<Grant> plain = new ArrayList<>();
        for (Grant grant : grants) {
            Optional<JsonNode> role = grant.kind() == Grant.Kind.ROLE ? linked(grant) : Optional.empty();
            plain.addAll(role.map(Grant::of).orElse(List.of(grant)));
        }
        return plain;
    }

    private Optional<Set<Permission>> allowedIn(String datacenter, Secret token, List<Permission> asked) {
        Set<Permission> allowed = new HashSet<>();
        for (int start = 0; start < asked.size(); start += QUESTIONS_PER_CALL) {
            List<Permission> part = asked.subList(start, Math.min(asked.size(), start + QUESTIONS_PER_CALL));
            ArrayNode questions = ConsulReply.array();
            part.forEach(each -> questions
                    .addObject()
                    .put("Resource", each.resource())
                    .put("Segment", locate(each).node())
                    .put("Access", each.access()));
            Optional<ConsulReply> reply = consul.trySend(
                    ConsulCall.post("internal/acl/authorize")
                            .in(datacenter)
                            .json(questions)
                            .as(token),
                    e -> !e.isTokenNotFound() && (e.status() == 404 || e.status() == 405 || e.says("is blocked")));
            if (reply.isEmpty()) {
                return Optional.empty();
            }
            JsonNode answers = reply.get().json();
            IntStream.range(0, part.size())
                    .filter(i -> answers.path(i).path("Allow").asBoolean())
                    .forEach(i -> allowed.add(part.get(i)));
        }
        return Optional.of(allowed);
    }

    /** Returns which of these the token may do, in any datacenter, or all of them where Consul will not say. */
    public Set<Permission> allowedOrAll(Secret token, Collection<Permission> asked) {
        Set<Permission> allowed =
                new HashSet<>(allowed(token, asked.stream().distinct().toList()).orElseGet(() -> Set.copyOf(asked)));
        for (String datacenter : consul.covered().stream().skip(1).toList()) {
            List<Permission> open = asked.stream()
                    .filter(each -> !BY_NODE.contains(each.resource()) && !allowed.contains(each))
                    .distinct()
                    .toList();
            allowedIn(datacenter, token, open).ifPresent(allowed::addAll);
        }
        return allowed;
    }

    /** Returns which of these the token may do in no datacenter, or none where Consul will not say. */
    public List<Permission> lacking(Secret token, List<Permission> asked) {
        Set<Permission> allowed = allowedOrAll(token, asked);
        return asked.stream().filter(right -> !allowed.contains(right)).toList();
    }

    public Set<Permission> allowedToAny(List<Secret> tokens, Collection<Permission> asked) {
        return tokens.stream()
                .flatMap(token -> allowedOrAll(token, asked).stream())
                .collect(toSet());
    }

    private Optional<JsonNode> linked(Grant grant) {
        ConsulCall call = ConsulCall.get(grant.kind() == Grant.Kind.ROLE ? "acl/role" : "acl/policy", grant.id());
        return consul.trySend(call, e -> e.isAbsent() || isTargetMissing(e)).map(ConsulReply::json);
    }

    /** A missing target and a dead caller get the same answer, so this asks about the caller, and throws if that is dead. */
    private boolean isTargetMissing(ConsulException failure) {
        if (failure.isTokenNotFound()) {
            self();
        }
        return failure.isTokenNotFound();
    }

    /** Returns whether a request with no token has that right. False where this Consul does not tell. */
    public boolean allowsAnyone(Permission right) {
        return allowed(Secret.of("anonymous"), List.of(right))
                .filter(allowed -> !allowed.isEmpty())
                .isPresent();
    }
}
