package dev.keyturn.ghost;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Registrations;
import dev.keyturn.token.inventory.TokenUses;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One agent's part of a scan. Losing the agent drops all its suspects, since nothing more can be said of them. */
final class NodeScan {
    private final ConsulCluster cluster;
    private final Node node;
    private final Map<String, Suspect> suspects = new TreeMap<>();
    private final List<NotChecked> unchecked = new ArrayList<>();
    private Map<String, CatalogComparison> latest = Map.of();
    private @Nullable Agent agent;
    private boolean diskRead;

    NodeScan(ConsulCluster cluster, Node node) {
        this.cluster = cluster;
        this.node = node;
    }

    void begin() {
        if (!node.member().alive()) {
            unchecked.add(new NotChecked(node.name(), "the agent is down"));
            return;
        }
        guarded(() -> {
            agent = cluster.agent(node);
            read(agent);
            admit();
        });
    }

    /** A frozen check that flaps may have agreed at the first look. */
    void lookForMore() {
        Agent known = agent;
        if (known != null) {
            guarded(() -> {
                read(known);
                suspects.entrySet().removeIf(each -> !each.getValue().stands(latest.get(each.getKey())));
                admit();
            });
        }
    }

    private void admit() {
        latest.values().stream()
                .filter(each -> !each.agrees())
                .forEach(each -> suspects.computeIfAbsent(each.id(), id -> new Suspect(each)));
    }

    void lookAgain() {
        Agent known = agent;
        if (known != null && !suspects.isEmpty()) {
            guarded(() -> {
                read(known);
                suspects.entrySet().removeIf(each -> !each.getValue().stands(latest.get(each.getKey())));
            });
        }
    }

    int suspects() {
        return suspects.size();
    }

    List<Ghost> conclude(Duration settle, DeadTokens tokens, Map<String, List<Secret>> unloaded) {
        Map<String, Ghost> ghosts = new TreeMap<>();
        suspects.forEach(
                (id, suspect) -> suspect.verdict(node.name(), settle).ifPresent(ghost -> ghosts.put(id, ghost)));
        Map<String, DeadTokens.Fault> dead = new TreeMap<>();
        if (node.member().alive() && cluster.hosts().covers(node)) {
            try {
                AgentDisk disk = new AgentDisk(cluster, node);
                dead.putAll(tokens.on(disk, node, agent, unchecked));
                unloaded.getOrDefault(node.name(), List.of())
                        .forEach(token -> dead.putAll(waitingForReload(disk, token)));
                diskRead = true;
            } catch (KeyturnException e) {
                unchecked.add(
                        new NotChecked(node.name(), "its registrations' tokens were not read: " + e.messageAndHint()));
            }
        }
        Registrations listed = dead.isEmpty() && ghosts.isEmpty()
                ? Registrations.NONE
                : cluster.catalog().registrations(node.name());
        dead.keySet()
                .forEach(id -> listed.find(id)
                        .ifPresent(registration -> ghosts.putIfAbsent(
                                id,
                                new Ghost(
                                        node.name(),
                                        registration,
                                        Ghost.Kind.LATENT,
                                        List.of("The catalog will not follow it any more, whatever becomes of it.")))));
        boolean failing = listed.all().stream()
                .anyMatch(each -> each.service() == null && each.checks().get(0).isCritical());
        return ghosts.values().stream()
                .map(ghost -> ghost.on(failing, dead.get(ghost.id())))
                .toList();
    }

    private static Map<String, DeadTokens.Fault> waitingForReload(AgentDisk disk, Secret token) {
        Map<String, DeadTokens.Fault> found = new TreeMap<>();
        TokenUses.read(disk, token)
                .configured()
                .forEach((path, registrations) -> registrations.forEach(each -> found.put(
                        each.id(),
                        new DeadTokens.Fault(
                                List.of(
                                        path + " gives " + each.words()
                                                + " a new token, but the agent has not been reloaded, and still has the revoked one."),
                                path))));
        return found;
    }

    /** The catalog's registrations that are no ghosts and may still need a hand. */
    List<GhostReport.Aside> aside() {
        Stream<Registration> listed = agent != null
                ? latest.values().stream().map(CatalogComparison::inCatalog).filter(Objects::nonNull)
                : cluster.catalog().registrations(node.name()).all().stream();
        return listed.filter(each -> !node.member().alive() || QuarantineRepair.holds(each))
                .map(each -> new GhostReport.Aside(
                        node.name(),
                        each,
                        QuarantineRepair.holds(each),
                        !node.member().alive()))
                .toList();
    }

    boolean wasCompared() {
        return agent != null;
    }

    long services() {
        return latest.values().stream()
                .filter(each -> each.either().service() != null)
                .count();
    }

    boolean diskWasRead() {
        return diskRead;
    }

    List<NotChecked> unchecked() {
        return unchecked;
    }

    private void read(Agent from) {
        latest = CatalogComparison.read(cluster, from).stream()
                .collect(Collectors.toMap(CatalogComparison::id, each -> each));
    }

    private void guarded(Runnable look) {
        try {
            look.run();
        } catch (KeyturnException e) {
            agent = null;
            latest = Map.of();
            suspects.clear();
            unchecked.add(new NotChecked(node.name(), e.messageAndHint()));
        }
    }

    String datacenter() {
        return node.id().datacenter();
    }
}
