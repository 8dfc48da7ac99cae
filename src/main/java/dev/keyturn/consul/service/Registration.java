package dev.keyturn.consul.service;

import dev.keyturn.consul.client.Permission;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a service with its checks, or one check of the node itself.
 *
 * @param id the service's ID, or {@code check:} and the check's
 * @param service null for a node's check
 */
public record Registration(String id, @Nullable Service service, List<HealthCheck> checks) {
    public static String idOf(String serviceId, String checkId) {
        return serviceId.isEmpty() ? "check:" + checkId : serviceId;
    }

    /** Returns words such as "service web-1" or "check disk". */
    public String words() {
        return service == null ? "check " + checks.get(0).id() : "service " + id;
    }

    public boolean isPassing() {
        return checks.stream().allMatch(HealthCheck::isPassing);
    }

    /** Returns its worst check's status, by which Consul sends traffic or not. */
    public String status() {
        return checks.stream().anyMatch(HealthCheck::isCritical) ? "critical" : isPassing() ? "passing" : "warning";
    }

    public boolean isEsm() {
        return service != null && service.isEsm();
    }

    public Optional<HealthCheck> check(String checkId) {
        return checks.stream().filter(check -> check.id().equals(checkId)).findFirst();
    }

    /** Returns the IDs by which an agent's log names its parts. */
    public List<String> parts() {
        return Stream.concat(
                        Stream.ofNullable(service).map(Service::id),
                        checks.stream().map(HealthCheck::id))
                .toList();
    }

    /** Returns what a token needs to write it on that node. */
    public List<Permission> rights(String node) {
        return service == null
                ? List.of(Permission.write("node", node))
                : Permission.toWriteServices(service.name(), service.proxyFor());
    }

    /** Returns the index of the catalog's last write to any part of it. */
    public long version() {
        return checks.stream()
                .mapToLong(HealthCheck::modifyIndex)
                .reduce(service == null ? 0 : service.modifyIndex(), Math::max);
    }

    public boolean isMarked(String key) {
        return (service != null && service.meta().containsKey(key))
                || checks.stream().anyMatch(check -> check.notes().contains(key));
    }
}
