package dev.keyturn.ghost;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Registrations;
import dev.keyturn.consul.service.ServiceApi;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.ghost.Families.Family;
import dev.keyturn.net.Attempt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Gives some of one agent's registrations another token, by registering their stored definitions again. Nothing leaves
 * the catalog, and each check keeps its state. It may be repeated safely.
 *
 * <p>A current agent does not sync a definition that has not changed, whatever its token. So each is registered twice:
 * with a marker, and then as it was. That the catalog follows both proves that the agent writes with the new token.
 */
public final class Reregistration {
    private final ConsulCluster cluster;
    private final Agent agent;
    private final ServiceApi api;
    private final Families families;
    private final List<StoredRegistration> chosen;
    private final Secret token;

    /**
     * Tells what was done.
     *
     * @param moved leaves out what its owner took away, or registered with another token, meanwhile
     * @param followed false if the catalog did not follow a marker in time
     */
    public record Outcome(List<StoredRegistration> moved, boolean followed) {}

    /** Takes the chosen definitions that the agent still has, and any guard or marker that an interrupted run left with this token. */
    public Reregistration(
            ConsulCluster cluster, Agent agent, AgentDisk disk, Predicate<StoredRegistration> wanted, Secret token) {
        this.cluster = cluster;
        this.agent = agent;
        this.api = agent.api().services();
        this.families = new Families(agent, disk);
        this.token = token;
        this.chosen = families.atFirst().stream()
                .filter(each -> wanted.test(each)
                        || ((MaintenanceMove.isGuard(each) || each.wasLeftMarked())
                                && each.token().equals(token)))
                .toList();
    }

    public List<StoredRegistration> chosen() {
        return chosen;
    }

    /** Throws unless the token may write all that it is to get. */
    public void requireRights(String tokenWords) {
        List<Permission> lacking = cluster.acl().lacking(token, StoredRegistration.rights(chosen, agent.name()));
        if (!lacking.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_LACKS_RIGHTS,
                    tokenWords + " lacks " + PlainText.few(lacking, Permission::toString),
                    "give it that right, or use a token that has it");
        }
    }

    /** Tells whether each part can carry a marker that Keyturn would see in the catalog. What stalls the agent is not registered twice. */
    public boolean canProve() {
        return chosen.stream().noneMatch(StoredRegistration::aliasesAnotherNode)
                && bearers(chosen).stream().allMatch(StoredRegistration::hasRoomForMarker)
                && cluster.lacking(Permission.toRead(StoredRegistration.rights(chosen, agent.name())))
                        .isEmpty();
    }

    /** Moves all that was chosen, whether or not the catalog follows. */
    public Outcome run(Duration patience, Cancellation cancellation) {
        if (chosen.isEmpty()) {
            return new Outcome(List.of(), true);
        }
        boolean provable = canProve();
        String marker = StoredRegistration.newMarker();
        List<List<StoredRegistration>> moved = new ArrayList<>();
        boolean followed;
        try {
            for (List<StoredRegistration> parts : families.group(chosen)) {
                cancellation.check();
                Family family = families.lookAgain(parts, token);
                moved.add(family.parts());
                move(
                        provable ? marked(family.parts(), marker) : family.parts(),
                        family,
                        catalogTags(family.services().filter(Predicate.not(families::hasNewTags))));
            }
            followed = !provable || unmark(moved, marker, patience);
        } catch (KeyturnException e) {
            // After a failure or a cancellation too, no marker stays on an agent that still takes registrations.
            if (provable && Attempt.of(() -> unmark(moved, marker, patience)).isEmpty()) {
                cancellation.check();
                throw e.adding("keyturn-probe markers may stay on the services of " + agent.name()
                        + " until they are moved again");
            }
            throw e;
        }
        cancellation.check();
        List<StoredRegistration> all = moved.stream().flatMap(List::stream).toList();
        all.stream()
                .filter(MaintenanceMove::concerns)
                .map(StoredRegistration::serviceId)
                .distinct()
                .forEach(serviceId -> {
                    cancellation.check();
                    new MaintenanceMove(cluster, agent, serviceId, token).run(patience);
                });
        return new Outcome(all, followed);
    }

    private static List<StoredRegistration> marked(List<StoredRegistration> family, String marker) {
        List<StoredRegistration> bearers = bearers(family);
        return family.stream()
                .map(each -> bearers.contains(each) ? each.withMarker(marker) : each)
                .toList();
    }

    /** Returns whether the catalog showed the markers, and then lost them. */
    private boolean unmark(List<List<StoredRegistration>> moved, String marker, Duration patience) {
        List<StoredRegistration> bearers =
                moved.stream().flatMap(family -> bearers(family).stream()).toList();
        boolean shown = awaitCatalog(bearers, marker, patience);
        for (List<StoredRegistration> parts : moved) {
            Family family = families.lookAgain(parts, token);
            List<StoredRegistration> own = family.parts().stream()
                    .filter(each -> each.token().equals(token))
                    .toList();
            if (own.stream().anyMatch(StoredRegistration::wasLeftMarked)) {
                move(own, family, catalogTags(family.services()));
            }
        }
        return shown && awaitCatalog(bearers, marker, patience);
    }

    /** Waits until the catalog has the marker on just those parts on which the agent has it. An agent that is catching up gets more time. */
    private boolean awaitCatalog(List<StoredRegistration> bearers, String marker, Duration patience) {
        LongSupplier countBehind = () -> {
            Registrations listed = listed();
            Registrations own = agent.api().registrations();
            return bearers.stream()
                    .filter(each -> listed.isMarked(each, marker) != own.isMarked(each, marker))
                    .count();
        };
        long behind = countBehind.getAsLong();
        while (behind > 0) {
            if (Cancellation.never().waitUntil(patience, () -> countBehind.getAsLong() == 0)) {
                return true;
            }
            long before = behind;
            behind = countBehind.getAsLong();
            if (behind >= before) {
                return false;
            }
        }
        return true;
    }

    /** Returns what the catalog has just now of those of the services whose tags others may set there. */
    private Registrations catalogTags(Stream<StoredRegistration> services) {
        Set<String> ids = services.filter(StoredRegistration::takesTagsFromCatalog)
                .map(StoredRegistration::id)
                .collect(toSet());
        return ids.isEmpty()
                ? Registrations.NONE
                : new Registrations(listed().all().stream()
                        .filter(each -> ids.contains(each.id()))
                        .collect(Collectors.toMap(Registration::id, each -> each)));
    }

    private void move(List<StoredRegistration> family, Family current, Registrations catalog) {
        List<StoredRegistration> services =
                new ArrayList<>(family.stream().filter(each -> !each.isCheck()).toList());
        List<StoredRegistration> loose = family.stream()
                .filter(each -> isOrdinary(each)
                        && services.stream().noneMatch(service -> service.id().equals(each.serviceId())))
                .toList();
        for (StoredRegistration sidecar : List.copyOf(services)) {
            ServiceApi.Bundle inner = bundle(sidecar, family);
            // With no checks given, Consul would add its own to a sidecar.
            StoredRegistration parent =
                    sidecar.parent().flatMap(current::service).orElse(null);
            if (parent == null || inner.checks().isEmpty() || sidecar.wouldInheritFrom(parent)) {
                continue;
            }
            ServiceApi.Bundle outer = services.stream()
                    .filter(each -> each.id().equals(parent.id()))
                    .findFirst()
                    .map(moving -> bundle(moving, family))
                    .orElse(new ServiceApi.Bundle(parent, List.of(), parent.token()));
            List<Permission> rights = outer.service().rights(agent.name());
            if (outer.token().equals(token)
                    || (!outer.token().isEmpty() && agent.api().accepts(outer.token(), rights.get(0)))) {
                api.register(outer, inner, catalog);
                services.removeAll(List.of(sidecar, outer.service()));
            }
        }
        services.forEach(service -> api.register(bundle(service, family), null, catalog));
        for (StoredRegistration check : loose) {
            Optional<HealthCheck> state = current.present().find(check.owner()).flatMap(each -> each.check(check.id()));
            api.register(check, state.orElseThrow().status(), token);
        }
    }

    private Registrations listed() {
        return cluster.catalog().registrations(agent.name());
    }

    private ServiceApi.Bundle bundle(StoredRegistration service, List<StoredRegistration> family) {
        return new ServiceApi.Bundle(
                service,
                family.stream()
                        .filter(each -> isOrdinary(each) && each.serviceId().equals(service.id()))
                        .toList(),
                token);
    }

    /** Returns the parts that carry a marker: each check, and a service only if it has none, since templates often use a service's metadata. */
    private static List<StoredRegistration> bearers(List<StoredRegistration> parts) {
        Set<String> checked = parts.stream()
                .filter(Reregistration::isOrdinary)
                .map(StoredRegistration::serviceId)
                .collect(toSet());
        return parts.stream()
                .filter(each -> each.isCheck() ? isOrdinary(each) : !checked.contains(each.id()))
                .toList();
    }

    private static boolean isOrdinary(StoredRegistration definition) {
        return definition.isCheck() && !MaintenanceMove.concerns(definition);
    }
}
