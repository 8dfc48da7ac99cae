package dev.keyturn.ghosts;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.consul.AgentApi;
import dev.keyturn.consul.HealthCheck;
import dev.keyturn.consul.Registration;
import dev.keyturn.consul.Registrations;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Markers in the catalog's copies of one node's registrations. They change no status. An agent erases a marker when it
 * next writes that part, which it can do only with a token that works.
 */
public record Probes(ConsulCluster cluster, String node, String key) {
    /**
     * Marks each check, and each service too, since its checks may have been registered with another token. Marking a
     * service takes the agent, to make sure that the write has not brought back one which was just leaving.
     */
    public void place(List<Registration> registrations, @Nullable AgentApi agent) {
        cluster.edits()
                .markChecks(
                        node,
                        registrations.stream()
                                .flatMap(each -> each.checks().stream())
                                .map(HealthCheck::id)
                                .collect(toSet()),
                        key);
        List<String> services = registrations.stream()
                .filter(each -> each.service() != null && each.service().hasRoomForMarker())
                .map(Registration::id)
                .toList();
        if (agent != null && !services.isEmpty()) {
            services.forEach(id -> cluster.edits().markService(node, id, key, true));
            Registrations present = agent.registrations();
            services.stream()
                    .filter(id -> present.find(id).isEmpty())
                    .forEach(id -> cluster.edits().deregisterService(node, id));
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
        Optional<Registrations> present = registrationsOf(agent);
        cluster.edits()
                .unmarkChecks(
                        node,
                        key,
                        id -> present.flatMap(all -> all.withPart(id))
                                .flatMap(each -> each.check(id))
                                .map(HealthCheck::status));
        List<String> services = marked.stream()
                .filter(each -> each.service() != null && each.service().meta().containsKey(key))
                .map(Registration::id)
                .toList();
        services.forEach(id -> cluster.edits().markService(node, id, key, false));
        if (!services.isEmpty()) {
            registrationsOf(agent)
                    .ifPresent(all -> services.stream()
                            .filter(id -> all.find(id).isEmpty())
                            .forEach(id -> cluster.edits().deregisterService(node, id)));
        }
    }

    private static Optional<Registrations> registrationsOf(@Nullable AgentApi agent) {
        try {
            return Optional.ofNullable(agent).map(AgentApi::registrations);
        } catch (KeyturnException e) {
            return Optional.empty();
        }
    }
}
