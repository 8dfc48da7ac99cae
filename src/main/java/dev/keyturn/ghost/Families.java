package dev.keyturn.ghost;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registrations;
import dev.keyturn.consul.service.StoredRegistration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads what one agent has registered, by family: a service with its sidecar and their checks. The owners go on deploying
 * during a move, and writing an earlier definition would undo that. So a family is read again just before it is written.
 */
final class Families {
    private final Agent agent;
    private final AgentDisk disk;
    private final List<StoredRegistration> atFirst;
    private final Map<String, StoredRegistration> servicesAtFirst;
    private final Set<String> checksAtFirst;

    /**
     * Holds one family at one moment.
     *
     * @param parts those that are to be moved
     * @param stored those, and the service that a sidecar belongs to
     */
    record Family(List<StoredRegistration> parts, List<StoredRegistration> stored, Registrations present) {
        Optional<StoredRegistration> service(String id) {
            return services().filter(each -> each.id().equals(id)).findFirst();
        }

        Stream<StoredRegistration> services() {
            return stored.stream().filter(each -> !each.isCheck());
        }
    }

    Families(Agent agent, AgentDisk disk) {
        this.agent = agent;
        this.disk = disk;
        List<StoredRegistration> stored = disk.data().definitions();
        Registrations present = agent.api().registrations();
        this.atFirst = stored.stream().filter(present::has).toList();
        this.servicesAtFirst = stored.stream()
                .filter(each -> !each.isCheck())
                .collect(toMap(StoredRegistration::id, each -> each, (first, second) -> first));
        this.checksAtFirst = present.checks().map(HealthCheck::id).collect(toSet());
    }

    /** Returns the stored definitions of all that the agent had at the first look. */
    List<StoredRegistration> atFirst() {
        return atFirst;
    }

    Collection<List<StoredRegistration>> group(List<StoredRegistration> parts) {
        return parts.stream()
                .collect(groupingBy(this::familyOf, TreeMap::new, toList()))
                .values();
    }

    /** Leaves out what has been deregistered or given a third token, and takes in the checks that have been added. */
    Family lookAgain(List<StoredRegistration> parts, Secret incoming) {
        Set<String> owners = parts.stream()
                .flatMap(each -> Stream.of(each.owner(), familyOf(each)))
                .collect(toSet());
        List<StoredRegistration> stored = disk.readAgain(parts.stream()
                .flatMap(each -> Stream.concat(Stream.of(each), Stream.ofNullable(servicesAtFirst.get(familyOf(each)))))
                .toList());
        Registrations present = agent.api().registrationsOf(owners);
        Set<String> paths = parts.stream().map(StoredRegistration::path).collect(toSet());
        Set<String> added = owners.stream()
                .flatMap(owner -> present.find(owner).stream())
                .flatMap(registration -> registration.checks().stream().map(HealthCheck::id))
                .filter(id -> !checksAtFirst.contains(id)
                        && parts.stream()
                                .noneMatch(part -> part.isCheck() && part.id().equals(id)))
                .collect(toSet());
        List<StoredRegistration> all = (added.isEmpty() ? stored : disk.data().definitions())
                .stream()
                        .filter(each -> owners.contains(each.owner()) && present.has(each))
                        .toList();
        Predicate<StoredRegistration> belongs = each -> paths.contains(each.path())
                || (each.isCheck() && added.contains(each.id()) && !each.aliasesAnotherNode());
        Set<Secret> tokens = Stream.concat(Stream.of(incoming), parts.stream().map(StoredRegistration::token))
                .collect(toSet());
        return new Family(
                all.stream()
                        .filter(belongs.and(each -> tokens.contains(each.token())))
                        .toList(),
                all,
                present);
    }

    /** Returns whether the service has been registered with other tags since the first look. */
    boolean hasNewTags(StoredRegistration service) {
        StoredRegistration first = servicesAtFirst.get(service.id());
        return first == null || !first.tags().equals(service.tags());
    }

    private String familyOf(StoredRegistration definition) {
        return Optional.ofNullable(servicesAtFirst.get(definition.serviceId()))
                .flatMap(StoredRegistration::parent)
                .orElse(definition.owner());
    }
}
