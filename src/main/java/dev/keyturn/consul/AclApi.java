package dev.keyturn.consul;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Tokens, policies and roles. */
public final class AclApi {
    private static final int QUESTIONS_PER_CALL = 64;

    private final ConsulTransport consul;

    public AclApi(ConsulTransport consul) {
        this.consul = consul;
    }

    /** The token that Keyturn signs in with. */
    public AclToken self() {
        ConsulReply reply = consul.send(ConsulCall.get("acl/token/self"));
        if (!reply.json().has("AccessorID")) {
            throw reply.notConsul();
        }
        return AclToken.of(reply.json());
    }

    /** The token with this secret, from the answering server's own copy of the state. */
    public Optional<AclToken> resolve(Secret secret) {
        return resolve(secret, "stale");
    }

    /** Whether the leader knows a token with this secret. */
    public boolean exists(Secret secret) {
        return resolve(secret, "consistent").isPresent();
    }

    private Optional<AclToken> resolve(Secret secret, String mode) {
        try {
            return Optional.of(AclToken.of(consul.send(ConsulCall.get("acl/token/self")
                            .query(mode, "")
                            .query(Refusal.OWN_PROBE, "")
                            .as(secret))
                    .json()));
        } catch (ConsulException e) {
            // With no default token, a newer agent answers a tokenless call with 403 or 404 in several wordings.
            if (e.isTokenNotFound() || (secret.isEmpty() && (e.status() == 403 || e.status() == 404))) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** All tokens. Newer servers list the secrets too; they are dropped. */
    public List<AclToken> tokens() {
        return consul.send(ConsulCall.get("acl/tokens")).list(AclToken::of);
    }

    public Optional<WholeToken> token(String accessor) {
        try {
            return Optional.of(WholeToken.of(
                    consul.send(ConsulCall.get("acl/token", accessor).query("consistent", ""))
                            .json()));
        } catch (ConsulException e) {
            requireTargetMissing(e);
            return Optional.empty();
        }
    }

    /** Creates the token unless an earlier try, whose reply was lost, already did. The caller reads it back. */
    public void create(WholeToken whole) {
        try {
            consul.send(ConsulCall.put("acl/token").json(whole.token().body(whole.secret())));
        } catch (ConsulException e) {
            if (!e.says("already in use") || token(whole.accessor()).isEmpty()) {
                throw e;
            }
        }
    }

    /**
     * Creates a token for one agent, with a policy of its own: node identities came after Consul 1.7. It may be repeated.
     *
     * @param label makes the policy's name unique
     */
    public WholeToken createForNode(String accessor, String node, String datacenter, String label) {
        String name = "keyturn-node-" + node.replace('.', '_') + "-" + label;
        ObjectNode policy = ConsulReply.object()
                .put("Name", name)
                .put("Description", "Lets the agent of " + node + " register its node")
                .put(
                        "Rules",
                        "node " + TextNode.valueOf(node)
                                + " { policy = \"write\" }\nservice_prefix \"\" { policy = \"read\" }\n");
        policy.putArray("Datacenters").add(datacenter);
        try {
            consul.send(ConsulCall.put("acl/policy").json(policy));
        } catch (ConsulException e) {
            if (!e.says("already exists")) {
                throw e;
            }
        }
        ObjectNode token =
                ConsulReply.object().put("AccessorID", accessor).put("Description", "Agent token for " + node);
        token.putArray("Policies").addObject().put("Name", name);
        create(new WholeToken(AclToken.of(token), Secret.randomUuid()));
        return token(accessor)
                .orElseThrow(() -> new KeyturnException(
                        "not-created",
                        "Consul does not have the agent token that it accepted",
                        "check the servers' health"));
    }

    /** Replaces the description and every grant. */
    public void replace(WholeToken whole) {
        consul.send(
                ConsulCall.put("acl/token", whole.accessor()).json(whole.token().body(whole.secret())));
    }

    public void delete(String accessor) {
        try {
            consul.send(ConsulCall.delete("acl/token", accessor));
        } catch (ConsulException e) {
            requireTargetMissing(e);
        }
    }

    /** A saved token as it can be created today. */
    public WholeToken withoutDeadLinks(WholeToken whole) {
        return new WholeToken(whole.token().withLinks(grant -> linked(grant).isPresent()), whole.secret());
    }

    /** A policy's rules; empty if the policy is gone. */
    public Optional<String> rules(Grant policy) {
        return linked(policy).map(json -> json.path("Rules").asText(""));
    }

    public List<Grant> grantsOfRole(Grant role) {
        return linked(role).map(Grant::of).orElse(List.of());
    }

    /**
     * Which of these the token may do, as the answering agent sees it, cache and all. The route is internal to
     * Consul, so the answer is empty, for unknown, where it is absent.
     */
    public Optional<Set<Permission>> allowed(Secret token, List<Permission> asked) {
        Set<Permission> allowed = new HashSet<>();
        for (int start = 0; start < asked.size(); start += QUESTIONS_PER_CALL) {
            List<Permission> part = asked.subList(start, Math.min(asked.size(), start + QUESTIONS_PER_CALL));
            ArrayNode questions = ConsulReply.array();
            part.forEach(each -> questions
                    .addObject()
                    .put("Resource", each.resource())
                    .put("Segment", each.segment())
                    .put("Access", each.access()));
            JsonNode answers;
            try {
                answers = consul.send(ConsulCall.post("internal/acl/authorize")
                                .json(questions)
                                .as(token))
                        .json();
            } catch (ConsulException e) {
                if (!e.isTokenNotFound() && (e.status() == 404 || e.status() == 405 || e.says("is blocked"))) {
                    return Optional.empty();
                }
                throw e;
            }
            IntStream.range(0, part.size())
                    .filter(i -> answers.path(i).path("Allow").asBoolean())
                    .forEach(i -> allowed.add(part.get(i)));
        }
        return Optional.of(allowed);
    }

    /** Which of these the token may do; all of them where Consul will not say. */
    public Set<Permission> allowedOrAll(Secret token, Collection<Permission> asked) {
        return allowed(token, asked.stream().distinct().toList()).orElseGet(() -> Set.copyOf(asked));
    }

    private Optional<JsonNode> linked(Grant grant) {
        try {
            return Optional.of(
                    consul.send(ConsulCall.get(grant.kind() == Grant.Kind.ROLE ? "acl/role" : "acl/policy", grant.id()))
                            .json());
        } catch (ConsulException e) {
            if (e.status() != 404 || e.isTokenNotFound()) {
                requireTargetMissing(e);
            }
            return Optional.empty();
        }
    }

    /** A missing target and a dead caller get the same answer, so this asks whether the caller lives. */
    private void requireTargetMissing(ConsulException failure) {
        if (!failure.isTokenNotFound()) {
            throw failure;
        }
        self();
    }
}
