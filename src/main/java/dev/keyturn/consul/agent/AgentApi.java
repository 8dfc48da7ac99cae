package dev.keyturn.consul.agent;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulHttp;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentConfigTemplate;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Registrations;
import dev.keyturn.consul.service.Service;
import dev.keyturn.consul.service.ServiceApi;
import dev.keyturn.consul.tls.ConnectApi;
import dev.keyturn.net.tls.ConnectionException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads and sets one agent's own state. */
public record AgentApi(ConsulHttp agent) {

    public AclApi acl() {
        return new AclApi(agent);
    }

    public ServiceApi services() {
        return new ServiceApi(agent);
    }

    public ConnectApi connect() {
        return new ConnectApi(agent);
    }

    public AgentInfo self() {
        return AgentInfo.of(read("self"));
    }

    /** Throws unless it knows a leader. No token is sent, since none could be checked without one. */
    public void requireLeader() {
        if (agent.trySend(ConsulCall.get("status/leader").as(Secret.of("")), failure -> failure.status() == 500)
                .filter(reply -> !reply.json().asText("").isEmpty())
                .isEmpty()) {
            throw new ConnectionException(
                    ErrorCode.NO_LEADER,
                    agent.endpoint().authority() + " knows no leader",
                    "its servers may be down, or their certificates may have expired ('keyturn cert scan')",
                    List.of());
        }
    }

    public boolean isServer() {
        return read("self").at("/Config/Server").asBoolean();
    }

    public AgentConfigTemplate model() {
        return new AgentConfigTemplate(read("self"));
    }

    /** Only a server answers these calls. */
    public KeyringApi keyring() {
        return new KeyringApi(agent);
    }

    /** The agent accepts any text, so success proves nothing about the token. */
    public void setToken(AgentSlot slot, Secret token) {
        agent.send(ConsulCall.put("agent/token", slot.route())
                .json(ConsulReply.object().put("Token", token.reveal())));
    }

    /** Returns the token that serves requests which bring none: the only slot that can be read back. */
    public Optional<AclToken> defaultToken() {
        return acl().resolve(Secret.of("")).filter(token -> !token.isAnonymous());
    }

    /** Returns the default token's secret, which is empty if the slot has none that works. */
    public Secret defaultSecret() {
        return acl().whole(Secret.of(""), "stale")
                .filter(whole -> !whole.token().isAnonymous())
                .map(TokenWithSecret::secret)
                .orElse(Secret.of(""));
    }

    /** Returns whether its default slot has a token that does not exist. Which one that was, Consul does not tell. */
    public boolean hasDeadDefaultToken() {
        try {
            agent.send(ConsulCall.get("kv", ConsulCall.OWN_PROBE)
                    .query("stale", "")
                    .asProbe()
                    .as(Secret.of("")));
            return false;
        } catch (ConsulException e) {
            return e.isTokenNotFound();
        }
    }

    /**
     * Returns whether the agent knows the token now, and grants it the right if one is given. It may remember an earlier
     * refusal for as long as its token TTL.
     */
    public boolean accepts(Secret token, @Nullable Permission right) {
        try {
            return acl().allowed(token, List.of(right == null ? Permission.read("node", "") : right))
                    .map(allowed -> right == null || allowed.contains(right))
                    .orElseGet(() -> acceptsWithoutAuthorize(token));
        } catch (ConsulException e) {
            if (e.isTokenNotFound()) {
                return false;
            }
            throw e;
        }
    }

    public Registrations registrations() {
        return Registrations.of(
                read("services"),
                read("checks").valueStream().map(HealthCheck::of).toList());
    }

    /**
     * Returns at least the registrations with these IDs, as far as the agent has them. Asking for a service by its ID is quick
     * however many there are. Only the whole list is taken to show that something is missing.
     */
    public Registrations registrationsOf(Set<String> ids) {
        Map<String, Registration> found = new TreeMap<>();
        for (String id : ids) {
            Optional<Registration> service = serviceWithChecks(id);
            if (service.isEmpty()) {
                return registrations();
            }
            found.put(id, service.get());
        }
        return new Registrations(found);
    }

    private Optional<Registration> serviceWithChecks(String id) {
        return Optional.of(ConsulCall.get("agent/health/service/id", id).withHealthAsStatus())
                .filter(ConsulCall::isAddressable)
                .flatMap(call -> agent.trySend(call, ConsulException::isAbsent))
                .map(ConsulReply::json)
                .flatMap(json -> Registrations.of(
                                ConsulReply.object().set(id, json.path("Service")),
                                json.path("Checks")
                                        .valueStream()
                                        .map(HealthCheck::of)
                                        .toList())
                        .find(id));
    }

    /** Returns the IDs of its sidecars, other proxies and gateways. */
    public List<String> proxies() {
        return read("services")
                .valueStream()
                .map(Service::of)
                .filter(Service::isProxy)
                .map(Service::id)
                .sorted()
                .toList();
    }

    public AgentLog log(AgentInfo info, Consumer<LoggedRefusal> listener) {
        return new AgentLog(agent, info, listener);
    }

    /** Any token may list services, and the agent resolves it through the same cache. */
    private boolean acceptsWithoutAuthorize(Secret token) {
        return agent.send(ConsulCall.get("agent/services").as(token)).json().isObject();
    }

    private JsonNode read(String route) {
        return agent.get("agent", route).json();
    }
}
