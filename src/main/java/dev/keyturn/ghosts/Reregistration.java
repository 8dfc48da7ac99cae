package dev.keyturn.ghosts;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.Agent;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.consul.DataFolder;
import dev.keyturn.consul.Definition;
import dev.keyturn.consul.HealthCheck;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.Registration;
import dev.keyturn.consul.Registrations;
import dev.keyturn.consul.ServiceApi;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives some of one agent's registrations another token, by registering their stored definitions again. Nothing leaves
 * the catalog, and each check keeps its state. It may be repeated safely.
 */
public final class Reregistration {
    /** Keeps a service critical while its maintenance check, which cannot be replaced in place, is made anew. */
    private static final String GUARD = "keyturn-guard:";

    private final ConsulCluster cluster;
    private final Agent agent;
    private final ServiceApi api;
    private final DataFolder data;
    private final List<Definition> chosen;
    private final Secret token;

    /** Takes the chosen definitions that the agent still has, and any guard that an interrupted run left. */
    public Reregistration(
            ConsulCluster cluster, Agent agent, DataFolder data, Predicate<Definition> wanted, Secret token) {
        this.cluster = cluster;
        this.agent = agent;
        this.api = agent.api().services();
        this.data = data;
        this.token = token;
        Registrations present = agent.api().registrations();
        this.chosen = data.definitions().stream()
                .filter(each -> present.has(each)
                        && (wanted.test(each) || (isGuard(each) && each.token().equals(token))))
                .toList();
    }

    public List<Definition> chosen() {
        return chosen;
    }

    /** Throws unless the token may write all that it is to get. */
    public void requireRights(String tokenWords) {
        List<Permission> rights = chosen.stream()
                .flatMap(each -> each.rights(agent.name()).stream())
                .distinct()
                .toList();
        Set<Permission> allowed = cluster.acl().allowedOrAll(token, rights);
        List<String> lacking = rights.stream()
                .filter(right -> !allowed.contains(right))
                .map(Permission::toString)
                .toList();
        if (!lacking.isEmpty()) {
            throw new KeyturnException(
                    "token-lacks-rights",
                    tokenWords + " lacks " + PlainText.few(lacking),
                    "give it that right, or use a token that has it");
        }
    }

    /** Whether Keyturn can place the markers that prove the move. */
    public boolean canProve() {
        return witnesses(chosen, cluster.catalog().registrations(agent.name())).stream()
                        .allMatch(each -> !each.checks().isEmpty()
                                || requireNonNull(each.service()).hasRoomForMarker())
                && cluster.lacking(chosen.stream()
                                .flatMap(each -> each.rights(agent.name()).stream())
                                .distinct()
                                .toList())
                        .isEmpty();
    }

    /**
     * Moves them, marking each just before if there is a key for that.
     *
     * @return whether the agent has erased every marker in time. The caller clears those that are left
     */
    public boolean run(@Nullable String markerKey, Duration patience, Cancellation cancellation) {
        Registrations catalog = cluster.catalog().registrations(agent.name());
        Probes probes = markerKey == null ? null : new Probes(cluster, agent.name(), markerKey);
        for (List<Definition> family : chosen.stream()
                .collect(Collectors.groupingBy(this::familyOf, TreeMap::new, Collectors.toList()))
                .values()) {
            cancellation.check();
            if (probes != null) {
                probes.place(witnesses(family, catalog), agent.api(), false);
            }
            // Registering one that has just been deregistered would bring it back.
            Registrations present = agent.api().registrations();
            move(family.stream().filter(present::has).toList(), present, catalog, patience);
        }
        return probes != null
                && cancellation.waitUntil(patience, () -> probes.remaining().isEmpty());
    }

    private void move(List<Definition> family, Registrations present, Registrations catalog, Duration patience) {
        List<Definition> services =
                new ArrayList<>(family.stream().filter(each -> !each.isCheck()).toList());
        List<Definition> loose = family.stream()
                .filter(each -> each.isCheck()
                        && services.stream().noneMatch(service -> service.id().equals(each.serviceId())))
                .toList();
        for (Definition sidecar : List.copyOf(services)) {
            ServiceApi.Bundle inner = bundle(sidecar, family);
            // With no checks given, Consul would add its own to a sidecar.
            Optional<ServiceApi.Bundle> outer = sidecar.parent()
                    .flatMap(data::service)
                    .filter(parent -> !inner.checks().isEmpty() && !sidecar.wouldInheritFrom(parent))
                    .map(parent -> services.contains(parent)
                            ? bundle(parent, family)
                            : new ServiceApi.Bundle(parent, List.of(), parent.token()))
                    .filter(parent -> parent.token().equals(token)
                            || (!parent.token().isEmpty()
                                    && agent.api()
                                            .accepts(
                                                    parent.token(),
                                                    parent.service()
                                                            .rights(agent.name())
                                                            .get(0))));
            outer.ifPresent(parent -> {
                api.register(parent, inner, catalog);
                services.removeAll(List.of(sidecar, parent.service()));
            });
        }
        services.forEach(service -> api.register(bundle(service, family), null, catalog));
        loose.stream()
                .filter(Reregistration::isOrdinary)
                .forEach(check -> api.register(
                        check,
                        present.find(check.owner())
                                .flatMap(each -> each.check(check.id()))
                                .orElseThrow()
                                .status(),
                        token));
        family.stream()
                .filter(each -> each.isMaintenance() || isGuard(each))
                .collect(Collectors.toMap(Definition::serviceId, Definition::notes, (first, second) -> first))
                .forEach((serviceId, reason) -> renewMaintenance(serviceId, reason, patience));
    }

    private void renewMaintenance(String serviceId, String reason, Duration patience) {
        String maintenance = HealthCheck.maintenanceOf(serviceId);
        api.registerCritical(GUARD + maintenance, serviceId, reason, token);
        awaitListed(GUARD + maintenance, patience);
        api.endMaintenance(serviceId, token);
        api.startMaintenance(serviceId, reason, token);
        awaitListed(maintenance, patience);
        api.deregisterCheck(GUARD + maintenance, token);
    }

    private void awaitListed(String checkId, Duration patience) {
        if (!Cancellation.never()
                .waitUntil(
                        patience,
                        () -> cluster.catalog()
                                .registrations(agent.name())
                                .withPart(checkId)
                                .isPresent())) {
            throw new KeyturnException(
                    "unproven",
                    agent.name() + " did not sync check " + checkId + " within " + Durations.format(patience),
                    "check the agent's log");
        }
    }

    private ServiceApi.Bundle bundle(Definition service, List<Definition> family) {
        return new ServiceApi.Bundle(
                service,
                family.stream()
                        .filter(each -> isOrdinary(each) && each.serviceId().equals(service.id()))
                        .toList(),
                token);
    }

    /** The catalog's entries, cut down to one part each that the move will rewrite. */
    private static List<Registration> witnesses(List<Definition> family, Registrations catalog) {
        return family.stream()
                .filter(each -> !each.isCheck() || isOrdinary(each))
                .map(Definition::owner)
                .distinct()
                .flatMap(owner -> catalog.find(owner).stream())
                .map(listed -> new Registration(
                        listed.id(),
                        listed.service(),
                        listed.checks().stream()
                                .filter(check -> family.stream()
                                        .anyMatch(each ->
                                                isOrdinary(each) && each.id().equals(check.id())))
                                .limit(1)
                                .toList()))
                .filter(each -> !each.checks().isEmpty()
                        || family.stream()
                                .anyMatch(part -> !part.isCheck() && part.id().equals(each.id())))
                .toList();
    }

    /** A sidecar and its checks go with their service. */
    private String familyOf(Definition definition) {
        return data.service(definition.serviceId()).flatMap(Definition::parent).orElse(definition.owner());
    }

    private static boolean isOrdinary(Definition definition) {
        return definition.isCheck() && !definition.isMaintenance() && !isGuard(definition);
    }

    private static boolean isGuard(Definition definition) {
        return definition.isCheck() && definition.id().startsWith(GUARD);
    }
}
