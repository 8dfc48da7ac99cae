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
import dev.keyturn.consul.service.ServiceApi;
import dev.keyturn.consul.service.StoredRegistration;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * Gives the maintenance mode of a service or, for an empty ID, of the node another token. Its check cannot be replaced in
 * place, so a guard check keeps the service critical while maintenance is ended and started again.
 */
record MaintenanceMove(ConsulCluster cluster, Agent agent, String serviceId, Secret token) {
    private static final String GUARD = "keyturn-guard:";

    static boolean concerns(StoredRegistration definition) {
        return definition.isMaintenance() || isGuard(definition);
    }

    static boolean isGuard(StoredRegistration definition) {
        return definition.isCheck() && definition.id().startsWith(GUARD);
    }

    /** Leaves things as they are if somebody has ended the maintenance, or deregistered the service, meanwhile. */
    void run(Duration patience) {
        String maintenance = HealthCheck.maintenanceOf(serviceId);
        String guard = GUARD + maintenance;
        ServiceApi api = agent.api().services();
        // A guard with no maintenance beside it is what a move leaves that was interrupted halfway.
        Optional<HealthCheck> before = onAgent(maintenance).or(() -> onAgent(guard));
        if (before.isEmpty()) {
            return;
        }
        try {
            api.registerCritical(guard, serviceId, before.get().notes(), token);
            awaitListed(guard, patience);
            Optional<HealthCheck> wanted =
                    onAgent(maintenance).or(() -> before.filter(check -> !check.isMaintenance()));
            if (wanted.isPresent()) {
                api.endMaintenance(serviceId, token);
                api.startMaintenance(serviceId, wanted.get().notes(), token);
                awaitListed(maintenance, patience);
            }
            api.deregisterCheck(guard, token);
        } catch (KeyturnException e) {
            if (serviceId.isEmpty() || registration(serviceId).isPresent()) {
                throw e;
            }
        }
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
