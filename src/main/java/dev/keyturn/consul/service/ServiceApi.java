package dev.keyturn.consul.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.client.ConsulTransport;
import dev.keyturn.consul.client.RoundTripWriter;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes what one agent has registered. The agent keeps the token of each call, and uses it for that part from then on. */
public final class ServiceApi {
    /** An agent looks every 30 s for services that have been critical for a minute, which is the least that it accepts. */
    public static final Duration REAPING = Duration.ofSeconds(100);

    /** This is long enough never to run out while a check only stands in for something. */
    private static final String STAND_IN_TTL = "24h";

    /** This allows for three {@linkplain StoredRegistration#aliasesAnotherNode alias checks of other nodes}, which may cost a minute each. */
    private static final Duration STALL = Duration.ofSeconds(200);

    private static final String CARRIER = "keyturn-removal";
    private static final String GUARD = "keyturn-removal:";

    private final ConsulTransport agent;

    /** Holds a stored service with those of its checks that are to get the same token. */
    public record Bundle(StoredRegistration service, List<StoredRegistration> checks, Secret token) {}

    public ServiceApi(ConsulTransport agent) {
        this.agent = call -> agent.send(call.allowing(STALL));
    }

    /**
     * Registers a service again, which keeps its checks' states and leaves alone the checks that are not named.
     *
     * @param sidecar goes inside the service, so that it is still deregistered with it
     * @param catalog has the tags that count for a service that lets others set them
     */
    public void register(Bundle bundle, @Nullable Bundle sidecar, Registrations catalog) {
        ObjectNode body = body(bundle, catalog);
        if (sidecar != null) {
            ObjectNode inner = body(sidecar, catalog).put("Token", sidecar.token.reveal());
            inner.remove("ID");
            body.withObjectProperty("Connect").set("SidecarService", inner);
        }
        RoundTripWriter.send(agent, ConsulCall.put("agent/service/register").as(bundle.token), body);
    }

    /** On this route a check starts from the status that is sent, or as critical. */
    public void register(StoredRegistration check, String status, Secret token) {
        try {
            RoundTripWriter.send(
                    agent,
                    ConsulCall.put("agent/check/register").as(token),
                    check.checkBody().put("Status", status));
        } catch (ConsulException e) {
            // Its service has just been deregistered, and the check with it.
            if (!e.says("ServiceID") || !e.says("does not exist")) {
                throw e;
            }
        }
    }

    /**
     * Takes over a service's ID and those of its checks, critical from the first moment, so that a live token can remove them.
     * A check of the node keeps its status, since a critical one would take every service there out of traffic.
     */
    public void registerStandIn(Registration ghost, List<String> checkIds, Secret token) {
        Service service = ghost.service();
        if (service == null) {
            HealthCheck check = ghost.checks().get(0);
            registerCheck(critical("ID", check.id()).put("Status", check.status()), token);
        } else {
            Stream<String> ids = Stream.concat(checkIds.stream(), Stream.of(GUARD + ghost.id()))
                    .distinct();
            registerService(
                    ghost.id(),
                    service.name(),
                    ids.map(id -> critical("CheckID", id)).toList(),
                    token);
        }
    }

    /** Adds a critical check to a service or, for an empty ID, to the node. */
    public void registerCritical(String checkId, String serviceId, String notes, Secret token) {
        registerCheck(critical("ID", checkId).put("ServiceID", serviceId).put("Notes", notes), token);
    }

    private void registerCheck(ObjectNode check, Secret token) {
        agent.send(ConsulCall.put("agent/check/register").json(check).as(token));
    }

    private void registerService(String id, String name, List<ObjectNode> checks, Secret token) {
        ObjectNode body = ConsulReply.object().put("ID", id).put("Name", name);
        body.putArray("Checks").addAll(checks);
        agent.send(ConsulCall.put("agent/service/register").json(body).as(token));
    }

    /** Returns whether the agent may refuse this ID in a URL, which is the only place where a deregistration can name it. */
    public static boolean isAwkward(String id) {
        return !ConsulCall.put("deregister", id).isAddressable();
    }

    /**
     * Deregisters a stand-in, whatever its ID. Where the agent cannot be told that ID, it is made to remove a service by itself,
     * which takes up to {@link #REAPING}, and a short-lived service takes a check over and takes it along.
     */
    public void removeStandIn(Registration ghost, Secret token) {
        String id = ghost.service() == null ? ghost.checks().get(0).id() : ghost.id();
        try {
            deregister(ghost.service() == null ? "check" : "service", id, token);
        } catch (KeyturnException e) {
            if (e.code() != ErrorCode.UNADDRESSABLE_ID) {
                throw e;
            }
            if (ghost.service() == null) {
                ObjectNode check = critical("CheckID", id)
                        .put("Status", ghost.checks().get(0).status());
                registerService(CARRIER, CARRIER, List.of(check), token);
                deregisterService(CARRIER, token);
            } else {
                ObjectNode guard = critical("ID", GUARD + id).put("ServiceID", id);
                registerCheck(guard.put("DeregisterCriticalServiceAfter", "1m"), token);
            }
        }
    }

    public void deregisterService(String id, Secret token) {
        deregister("service", id, token);
    }

    public void deregisterCheck(String id, Secret token) {
        deregister("check", id, token);
    }

    /** Starts maintenance for a service or, with an empty ID, the node. It does nothing where maintenance is on already. */
    public void startMaintenance(String serviceId, String reason, Secret token) {
        agent.send(maintenance(serviceId, true).query("reason", reason).as(token));
    }

    public void endMaintenance(String serviceId, Secret token) {
        agent.send(maintenance(serviceId, false).as(token));
    }

    /** Makes the agent read its configuration files again. */
    public void reload() {
        try {
            agent.send(ConsulCall.put("agent/reload"));
        } catch (ConsulException e) {
            // Releases word this differently, and current ones give nothing but the cause.
            throw e.status() == 500 && !e.isTokenNotFound() && !e.isDenied()
                    ? new KeyturnException(
                            ErrorCode.RELOAD_FAILED,
                            "the agent could not load its configuration",
                            "run 'consul validate' on it, fix it and reload at once: the agent may have dropped its services until then",
                            e)
                    : e;
        }
    }

    /** Gives a TTL check this state again. A check of any other type is left to find its own. */
    public void reportAgain(HealthCheck check, Supplier<Secret> token) {
        if (check.type().equals("ttl")) {
            agent.send(ConsulCall.put("agent/check/update", check.id())
                    .as(token.get())
                    .json(ConsulReply.object().put("Status", check.status()).put("Output", check.output())));
        }
    }

    private static ConsulCall maintenance(String serviceId, boolean enable) {
        return (serviceId.isEmpty()
                        ? ConsulCall.put("agent/maintenance")
                        : ConsulCall.put("agent/service/maintenance", serviceId))
                .query("enable", Boolean.toString(enable));
    }

    private static ObjectNode body(Bundle bundle, Registrations catalog) {
        ObjectNode body = bundle.service.serviceBody(bundle.checks);
        if (body.path("EnableTagOverride").asBoolean()) {
            catalog.find(bundle.service.id())
                    .map(Registration::service)
                    .ifPresent(service -> service.tags().forEach(body.putArray("Tags")::add));
        }
        return body;
    }

    /** A check has its ID in one field where it stands alone, and in another inside a service. */
    private static ObjectNode critical(String idField, String id) {
        return ConsulReply.object()
                .put(idField, id)
                .put("Name", id)
                .put("TTL", STAND_IN_TTL)
                .put("Status", "critical");
    }

    private void deregister(String kind, String id, Secret token) {
        ConsulCall call = ConsulCall.put("agent/" + kind + "/deregister", id).as(token);
        agent.trySend(call, e -> e.says("Unknown service") || e.says("Unknown check"));
    }
}
