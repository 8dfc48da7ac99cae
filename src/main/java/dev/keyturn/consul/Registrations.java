package dev.keyturn.consul;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The services and checks of one node, as its agent or the catalog has them. */
public record Registrations(Set<String> services, List<HealthCheck> checks) {
    static Registrations of(JsonNode servicesById, List<HealthCheck> checks) {
        return new Registrations(
                servicesById.propertyStream().map(Map.Entry::getKey).collect(toSet()), checks);
    }

    /** The IDs of the services and checks that the two sides do not have alike. */
    public Set<String> differences(Registrations other) {
        Set<String> ids = new TreeSet<>();
        addMissingFrom(other, ids);
        other.addMissingFrom(this, ids);
        // The leader, not the agent, registers these two.
        ids.removeAll(Set.of("consul", "serfHealth"));
        return ids;
    }

    private void addMissingFrom(Registrations other, Set<String> ids) {
        services.stream().filter(id -> !other.services.contains(id)).forEach(ids::add);
        checks.stream().filter(check -> !other.checks.contains(check)).forEach(check -> ids.add(check.id()));
    }
}
