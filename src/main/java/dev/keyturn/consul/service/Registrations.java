package dev.keyturn.consul.service;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds what is registered on one node, by ID, as its agent or the catalog has it. */
public record Registrations(Map<String, Registration> byId) {
    public static final Registrations NONE = new Registrations(Map.of());

    /** Leaves out the two that the leader, not the agent, registers, and a check whose service had gone between the two reads. */
    public static Registrations of(JsonNode servicesById, List<HealthCheck> checks) {
        Map<String, List<HealthCheck>> byService = checks.stream()
                .filter(check -> !check.isNodeLiveness())
                .sorted(Comparator.comparing(HealthCheck::id))
                .collect(Collectors.groupingBy(HealthCheck::service));
        Map<String, Registration> all = new TreeMap<>();
        servicesById
                .valueStream()
                .map(Service::of)
                .filter(service -> !service.id().equals("consul"))
                .forEach(service -> all.put(
                        service.id(),
                        new Registration(service.id(), service, byService.getOrDefault(service.id(), List.of()))));
        for (HealthCheck check : byService.getOrDefault("", List.of())) {
            String id = Registration.idOf("", check.id());
            all.putIfAbsent(id, new Registration(id, null, List.of(check)));
        }
        return new Registrations(all);
    }

    public Collection<Registration> all() {
        return byId.values();
    }

    public Stream<HealthCheck> checks() {
        return all().stream().flatMap(each -> each.checks().stream());
    }

    public Optional<Registration> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** Returns the one that has a service or a check with this ID. */
    public Optional<Registration> withPart(String id) {
        return find(id).or(() ->
                all().stream().filter(each -> each.check(id).isPresent()).findFirst());
    }

    public Optional<Registration> sidecarOf(String id) {
        return find(Service.sidecarOf(id))
                .filter(each ->
                        each.service() != null && !each.service().proxyFor().isEmpty());
    }

    /** Returns whether the agent still has what a file in its data directory describes. */
    public boolean has(StoredRegistration definition) {
        return find(definition.owner())
                .filter(each ->
                        !definition.isCheck() || each.check(definition.id()).isPresent())
                .isPresent();
    }

    /** Returns whether that very service or check has the marker. */
    public boolean isMarked(StoredRegistration part, String marker) {
        return find(part.owner())
                .filter(each -> part.isCheck()
                        ? each.check(part.id())
                                .filter(check -> check.notes().contains(marker))
                                .isPresent()
                        : each.service() != null && each.service().meta().containsKey(marker))
                .isPresent();
    }
}
