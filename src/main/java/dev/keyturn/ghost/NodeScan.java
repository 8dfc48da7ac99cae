package dev.keyturn.ghost;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.config.AgentConfig;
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

/** Does one agent's part of a scan. Losing the agent drops all its suspects, since nothing more can be said of them. */
final class NodeScan {
    private final ConsulCluster cluster;
    private final Node node;
    private final DeadTokens tokens;
    private final Map<String, Suspect> suspects = new TreeMap<>();
    private final List<NotChecked> unchecked = new ArrayList<>();
    private Map<String, CatalogComparison> latest = Map.of();
    private @Nullable Agent agent;
    private boolean diskRead;

    NodeScan(ConsulCluster cluster, Node node, DeadTokens tokens) {
        this.cluster = cluster;
        this.tokens = tokens;
        this.node = node;
    }

    void begin() {
        if (!node.member().alive()) {
            notChecked("the agent is down");
            return;
        }
        guarded(() -> agent = cluster.agent(node));
        look(true);
    }

    /** Compares the two sides again, and drops the suspects that have been cleared. */
    void look(boolean forNewSuspects) {
        Agent known = agent;
        if (known == null) {
            return;
        }
        guarded(() -> {
            latest = CatalogComparison.read(cluster, known).stream()
                    .collect(Collectors.toMap(CatalogComparison::id, each -> each));
            suspects.entrySet().removeIf(each -> !each.getValue().stands(latest.get(each.getKey())));
            for (CatalogComparison each : latest.values()) {
                if (forNewSuspects && !each.agrees()) {
                    suspects.computeIfAbsent(each.id(), id -> new Suspect(each));
                }
            }
        });
    }

    int suspects() {
        return suspects.size();
    }

    List<Ghost> conclude(Duration settle, Map<String, List<Secret>> unloaded) {
        Map<String, Ghost> ghosts = new TreeMap<>();
        suspects.forEach(
                (id, suspect) -> suspect.verdict(node.name(), settle).ifPresent(ghost -> ghosts.put(id, ghost)));
        Map<String, DeadTokens.Fault> dead = new TreeMap<>();
        if (node.member().alive() && cluster.hosts().covers(node)) {
            try {
                AgentDisk disk = new AgentDisk(cluster, node);
                dead.putAll(tokens.on(disk, node, agent, this::notChecked));
                unloaded.getOrDefault(node.name(), List.of())
                        .forEach(token -> dead.putAll(waitingForReload(disk, token)));
                diskRead = true;
            } catch (KeyturnException e) {
                notChecked("its registrations' tokens were not read: " + e.messageAndHint());
            }
        }
        Registrations listed = dead.isEmpty() && ghosts.isEmpty()
                ? Registrations.NONE
                : cluster.catalog().registrations(node.name());
        List<String> latent = List.of("The catalog will not follow it any more, whatever becomes of it.");
        for (Registration each : listed.all()) {
            if (dead.containsKey(each.id())) {
                ghosts.putIfAbsent(each.id(), new Ghost(node.name(), each, Ghost.Kind.LATENT, latent));
            }
        }
        boolean failing = listed.all().stream()
                .anyMatch(each -> each.service() == null && each.checks().get(0).isCritical());
        return ghosts.values().stream()
                .map(ghost -> ghost.on(failing, dead.get(ghost.id())))
                .toList();
    }

    private static Map<String, DeadTokens.Fault> waitingForReload(AgentDisk disk, Secret token) {
        Map<String, DeadTokens.Fault> found = new TreeMap<>();
        TokenUses.read(disk, token).configured().forEach((path, registrations) -> {
            for (AgentConfig.Configured each : registrations) {
                String evidence = path + " gives " + each.words()
                        + " a new token, but the agent has not been reloaded, and still has the revoked one.";
                found.put(each.id(), new DeadTokens.Fault(List.of(evidence), path));
            }
        });
        return found;
    }

    /** Returns the catalog's registrations that are no ghosts and may still need a hand. */
    List<Finding> aside() {
        Stream<Registration> listed = agent != null
                ? latest.values().stream().map(CatalogComparison::inCatalog).filter(Objects::nonNull)
                : cluster.catalog().registrations(node.name()).all().stream();
        return listed.filter(each -> !node.member().alive() || QuarantineRepair.holds(each))
                .map(each -> Finding.aside(node.name(), each, !node.member().alive()))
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

    private void guarded(Runnable look) {
        try {
            look.run();
        } catch (KeyturnException e) {
            agent = null;
            latest = Map.of();
            suspects.clear();
            notChecked(e.messageAndHint());
        }
    }

    private void notChecked(String reason) {
        unchecked.add(new NotChecked(node.name(), reason));
    }
}
