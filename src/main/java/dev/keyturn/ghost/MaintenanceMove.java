package dev.keyturn.ghost;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.net.Attempt;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * Gives the maintenance mode of a service or, for an empty ID, of the node another token. Its check cannot be replaced in
 * place, so a guard check keeps the service critical while maintenance is ended and started again.
 */
record MaintenanceMove(ConsulCluster cluster, Agent agent, String serviceId, Secret token) {
    private static final String GUARD = "keyturn-guard:";

    /** A guard has these notes except while Keyturn itself has ended the maintenance. Then it has the reason, to start it with. */
    private static final String STANDING_BY = "Keyturn is giving this maintenance another token.";

    static boolean concerns(StoredRegistration definition) {
        return definition.isMaintenance() || isGuard(definition);
    }

    static boolean isGuard(StoredRegistration definition) {
        return definition.isCheck() && definition.id().startsWith(GUARD);
    }

    /** Leaves things as they are if somebody has ended the maintenance, or deregistered the service, meanwhile. */
    void run(Duration patience) {
        try {
            if (onAgent(maintenance()).isPresent()) {
                setGuard(STANDING_BY);
                awaitListed(guard(), patience);
            }
            Optional<String> reason = reason();
            if (reason.isPresent()) {
                setGuard(reason.get());
                agent.api().services().endMaintenance(serviceId, token);
                agent.api().services().startMaintenance(serviceId, reason.get(), token);
                setGuard(STANDING_BY);
                awaitListed(maintenance(), patience);
            }
            removeGuard();
        } catch (KeyturnException e) {
            if (serviceId.isEmpty() || registration(serviceId).isPresent()) {
                throw Attempt.of(this::removeNeedlessGuard).orElse(false)
                        ? e
                        : e.adding("the check " + guard() + " may keep it out of traffic until it is moved again");
            }
        }
    }

    /** Returns the reason of a maintenance that is on, or that Keyturn has ended and has yet to start again. */
    private Optional<String> reason() {
        return onAgent(maintenance())
                .or(() -> onAgent(guard()).filter(check -> !check.notes().equals(STANDING_BY)))
                .map(HealthCheck::notes);
    }

    /** Returns false if the guard has to stay, since nothing else keeps the service out of traffic. */
    private boolean removeNeedlessGuard() {
        boolean needless = reason().isEmpty() || (onAgent(maintenance()).isPresent() && isListed(maintenance()));
        if (needless) {
            removeGuard();
        }
        return needless;
    }

    private void setGuard(String notes) {
        agent.api().services().registerCritical(guard(), serviceId, notes, token);
    }

    private void removeGuard() {
        if (onAgent(guard()).isPresent()) {
            agent.api().services().deregisterCheck(guard(), token);
        }
    }

    private String maintenance() {
        return HealthCheck.maintenanceOf(serviceId);
    }

    private String guard() {
        return GUARD + maintenance();
    }

    private void awaitListed(String checkId, Duration patience) {
        if (!Cancellation.never()
                .waitUntil(patience, () -> isListed(checkId) || onAgent(checkId).isEmpty())) {
            throw new KeyturnException(
                    ErrorCode.UNPROVEN,
                    agent.name() + " did not sync check " + checkId + " within " + Durations.format(patience),
                    "check the agent's log");
        }
    }

    private boolean isListed(String checkId) {
        return cluster.catalog().registrations(agent.name()).withPart(checkId).isPresent();
    }

    private Optional<HealthCheck> onAgent(String checkId) {
        return registration(Registration.idOf(serviceId, checkId)).flatMap(each -> each.check(checkId));
    }

    private Optional<Registration> registration(String id) {
        return agent.api().registrationsOf(Set.of(id)).find(id);
    }
}
