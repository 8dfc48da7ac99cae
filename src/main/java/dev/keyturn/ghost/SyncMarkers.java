package dev.keyturn.ghost;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.agent.AgentApi;
import dev.keyturn.consul.catalog.RegistrationMarkers;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Registrations;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Places and clears markers in the catalog's copies of one node's registrations. They change no status. An agent erases a marker when it
 * next writes that part, which it can do only with a token that works.
 */
public record SyncMarkers(ConsulCluster cluster, String node, String key) {
    /**
     * Marks each check, and each service too, since its checks may have been registered with another token. Marking a
     * service takes the agent, to make sure that the write has not brought back one which was just leaving.
     */
    public void place(List<Registration> registrations, @Nullable AgentApi agent, Cancellation stop) {
        Set<String> checks = registrations.stream()
                .flatMap(each -> each.checks().stream())
                .map(HealthCheck::id)
                .collect(toSet());
        Set<String> services = registrations.stream()
                .filter(each -> agent != null
                        && each.service() != null
                        && each.service().hasRoomForMarker())
                .map(Registration::id)
                .collect(toSet());
        cluster.edits().markers(node, key).mark(checks, services, stop);
        if (agent != null && !services.isEmpty()) {
            removeDeparted(services, agent.registrations());
        }
    }

    public List<Registration> remaining() {
        return cluster.catalog().registrations(node).all().stream()
                .filter(each -> each.isMarked(key))
                .toList();
    }

    /** Takes out those that the agent has not erased. */
    public void clear(@Nullable AgentApi agent) {
        List<Registration> marked = remaining();
        if (marked.isEmpty()) {
            return;
        }
        RegistrationMarkers markers = cluster.edits().markers(node, key);
        markers.unmarkChecks(registrationsOf(agent)
                .orElse(Registrations.NONE)
                .checks()
                .collect(Collectors.toMap(HealthCheck::id, HealthCheck::status)));
        Set<String> services = marked.stream()
                .filter(each -> each.service() != null && each.service().meta().containsKey(key))
                .map(Registration::id)
                .collect(toSet());
        if (!services.isEmpty()) {
            markers.unmarkServices(services);
            registrationsOf(agent).ifPresent(present -> removeDeparted(services, present));
        }
    }

    private void removeDeparted(Set<String> services, Registrations onAgent) {
        services.stream()
                .filter(id -> onAgent.find(id).isEmpty())
                .forEach(id -> cluster.edits().deregisterService(node, id));
    }

    private static Optional<Registrations> registrationsOf(@Nullable AgentApi agent) {
        try {
            return Optional.ofNullable(agent).map(AgentApi::registrations);
        } catch (KeyturnException e) {
            return Optional.empty();
        }
    }
}
