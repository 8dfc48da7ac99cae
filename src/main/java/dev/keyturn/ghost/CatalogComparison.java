package dev.keyturn.ghost;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Registrations;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds one registration as agent and catalog have it, at one moment. */
public record CatalogComparison(
        String id, @Nullable Registration onAgent, @Nullable Registration inCatalog) {
    /** Reads the catalog first: an agent is ahead of it, never behind. */
    public static List<CatalogComparison> read(ConsulCluster cluster, Agent agent) {
        Registrations catalog = cluster.catalog().registrations(agent.name());
        Registrations own = agent.api().registrations();
        return Stream.concat(own.byId().keySet().stream(), catalog.byId().keySet().stream())
                .distinct()
                .sorted()
                .map(id -> of(id, own, catalog))
                .toList();
    }

    /** Returns the registration and then any sidecar of it, or nothing if neither side has it. */
    static List<CatalogComparison> withSidecar(String id, Registrations agent, Registrations catalog) {
        if (agent.find(id).isEmpty() && catalog.find(id).isEmpty()) {
            return List.of();
        }
        Optional<Registration> sidecar = agent.sidecarOf(id).or(() -> catalog.sidecarOf(id));
        return Stream.concat(Stream.of(id), sidecar.map(Registration::id).stream())
                .map(each -> of(each, agent, catalog))
                .toList();
    }

    private static CatalogComparison of(String id, Registrations agent, Registrations catalog) {
        return new CatalogComparison(id, agent.byId().get(id), catalog.byId().get(id));
    }

    /** Returns the catalog's side, if it has one. */
    public Registration either() {
        return inCatalog != null ? inCatalog : requireNonNull(onAgent);
    }

    /** Returns the IDs of the service and its checks, on either side. */
    public Set<String> parts() {
        return present().flatMap(each -> each.parts().stream()).collect(toSet());
    }

    /** Returns the agent's checks, and then the catalog's. */
    Stream<HealthCheck> checks() {
        return present().flatMap(each -> each.checks().stream());
    }

    private Stream<Registration> present() {
        return Stream.of(onAgent, inCatalog).filter(Objects::nonNull);
    }

    public boolean agrees() {
        return differences().isEmpty();
    }

    /** Says what differs, by the ID of the part. */
    Map<String, String> differences() {
        if (onAgent == null) {
            return Map.of(id, "The catalog lists it as " + either().status() + ", but its agent no longer has it.");
        }
        if (inCatalog == null) {
            return Map.of(id, "Its agent has it as " + onAgent.status() + ", but the catalog does not list it.");
        }
        Map<String, String> found = new TreeMap<>();
        if (onAgent.service() != null && inCatalog.service() != null) {
            Map<String, String> listed = inCatalog.service().comparable();
            List<String> fields = onAgent.service().comparable().entrySet().stream()
                    .filter(field -> !field.getValue().equals(listed.get(field.getKey())))
                    .map(field -> "The agent has " + field.getKey() + " " + shown(field.getValue())
                            + ", and the catalog " + shown(requireNonNull(listed.get(field.getKey()))) + ".")
                    .toList();
            if (!fields.isEmpty()) {
                found.put(id, String.join(" ", fields));
            }
        }
        for (HealthCheck own : onAgent.checks()) {
            Optional<String> listed = inCatalog.check(own.id()).map(QuarantineRepair::statusWithout);
            if (listed.filter(own.status()::equals).isEmpty()) {
                found.put(
                        own.id(),
                        "Check " + own.id() + " is " + own.status() + " on the agent"
                                + (own.isPassing() || own.output().isBlank() ? "" : " (" + shown(own.output()) + ")")
                                + " but " + listed.map(status -> status + " in").orElse("missing from")
                                + " the catalog.");
            }
        }
        inCatalog.checks().stream()
                .filter(each -> onAgent.check(each.id()).isEmpty() && !QuarantineRepair.isMark(each))
                .forEach(each -> found.put(
                        each.id(),
                        "Check " + each.id() + " is " + each.status()
                                + " in the catalog, but its agent no longer has it."));
        return found;
    }

    Ghost.Kind kind() {
        return onAgent == null ? Ghost.Kind.ORPHAN : inCatalog == null ? Ghost.Kind.HIDDEN : Ghost.Kind.FROZEN;
    }

    /** Returns a number that changes with each write to the catalog's side. */
    long version() {
        return inCatalog == null ? 0 : inCatalog.version();
    }

    private static String shown(String text) {
        return text.isEmpty()
                ? "unset"
                : PlainText.shorten(PlainText.line(PlainText.hideSecrets(text)).strip(), 80);
    }
}
