package dev.keyturn.token.trial;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.agent.LoggedRefusal;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.ghost.CatalogComparison;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenReach;
import dev.keyturn.token.journal.Damage;
import dev.keyturn.token.journal.RotationRun;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides what a refusal in an agent's log, or a marker that stays, says about the outgoing token. */
final class DamageAttribution {
    private static final Duration TIME_TO_NAME_MORE = Duration.ofMillis(200);

    private final RotationRun run;
    private final LogWatch logs;
    private final LeftoverTokenScan disks;
    private final TokenReach reach;
    private final List<String> unseen = new ArrayList<>();
    private final Map<String, Damage> damage = new LinkedHashMap<>();
    private final Map<String, SyncWatch.Stuck> suspects = new LinkedHashMap<>();

    /** The outgoing token must still exist. */
    DamageAttribution(RotationRun run, LogWatch logs, LeftoverTokenScan disks, List<Node> nodes) {
        this.run = run;
        this.logs = logs;
        this.disks = disks;
        this.reach = new TokenReach(run.cluster(), nodes, run.outgoingSecrets());
    }

    /** Returns, by node, what the token may have registered, as far as Keyturn may mark it and it is not broken already. */
    Map<Node, List<Registration>> candidates(List<Node> nodes, Set<String> excused) {
        Map<Node, List<Registration>> found = reach.inCatalog(nodes);
        found.replaceAll((node, all) -> all.stream()
                .filter(each -> !disks.clears(node, each)
                        && Collections.disjoint(excused, Damage.keysOf(node.name(), each.parts())))
                .toList());
        Set<Permission> lacking = Set.copyOf(run.cluster()
                .lacking(found.entrySet().stream()
                        .flatMap(each -> each.getValue().stream()
                                .flatMap(one -> one.rights(each.getKey().name()).stream()))
                        .distinct()
                        .toList()));
        found.replaceAll((node, all) -> {
            Map<Boolean, List<Registration>> markable = all.stream()
                    .collect(Collectors.partitioningBy(each -> Collections.disjoint(lacking, each.rights(node.name()))
                            && (!each.checks().isEmpty()
                                    || (logs.agent(node.name()).isPresent()
                                            && requireNonNull(each.service()).hasRoomForMarker()))));
            markable.getOrDefault(false, List.of()).forEach(each -> unseen.add(each.words() + " on " + node.name()));
            return markable.getOrDefault(true, List.of());
        });
        found.values().removeIf(List::isEmpty);

        return found;
    }

    /** Returns the nodes with no agent, and so no log, on which a proxy may have the token. */
    List<NotChecked> agentlessInReach() {
        return run.cluster().blindSpots().agentlessNodes().stream()
                .filter(node -> run.cluster().catalog().registrations(node).all().stream()
                        .anyMatch(each -> reach.includes(node, each)))
                .map(node -> new NotChecked(node, "not watched: it has no agent, and the token may write its services"))
                .toList();
    }

    /** Returns the candidates that could not be marked, in words. */
    List<String> unmarked() {
        return unseen;
    }

    /** Reads each node once, however many lines it has logged. Once the token has to come back, it stops reading very soon. */
    void weigh(List<LogWatch.Heard> lines) {
        Map<String, Map<String, CatalogComparison>> partsByNode = new HashMap<>();
        Deadline enough = Deadline.after(TIME_TO_NAME_MORE);
        for (LogWatch.Heard heard : lines.stream()
                .sorted(Comparator.comparing(each -> each.refusal().part().isPresent()))
                .toList()) {
            if (enough.hasPassed() && !(damage.isEmpty() && suspects.isEmpty())) {
                return;
            }
            Agent agent = logs.agent(heard.node()).orElseThrow();
            weigh(
                    heard,
                    agent,
                    heard.refusal()
                            .part()
                            .map(part -> partsByNode
                                    .computeIfAbsent(heard.node(), node -> partsOf(agent))
                                    .get(part)));
        }
    }

    private Map<String, CatalogComparison> partsOf(Agent agent) {
        Map<String, CatalogComparison> parts = new HashMap<>();
        CatalogComparison.read(run.cluster(), agent)
                .forEach(each -> each.parts().forEach(part -> parts.putIfAbsent(part, each)));
        return parts;
    }

    private void weigh(LogWatch.Heard heard, Agent agent, Optional<CatalogComparison> subject) {
        LoggedRefusal refusal = heard.refusal();
        String evidence = heard.node() + " logged: " + refusal.words();

        if (subject.isEmpty() && refusal.isBlockedSync()) {
            // Neither side has it, so this is the agent retrying for ever a removal that somebody finished by hand.
            return;
        }
        if (subject.isEmpty()) {
            damage.computeIfAbsent(heard.key(), key -> unattributed(key, evidence, agent, refusal));
            return;
        }
        Registration registration = subject.get().either();
        if (!reach.includes(heard.node(), registration)
                || (refusal.isBlockedSync() && disks.clears(agent.node(), registration))) {
            return;
        }
        if (refusal.isBlockedSync()
                && subject.get().agrees()
                && registration.isMarked(run.now().markerKey())) {
            weigh(new SyncWatch.Stuck(agent.node(), registration));
            return;
        }
        Damage found = Damage.of(
                heard.node(),
                registration,
                (refusal.isBlockedSync() ? "cannot be synced (" : "cannot report its status (") + evidence + ")");
        // Registering it again does nothing for a process that has the token in memory.
        damage.putIfAbsent(
                heard.node() + " " + registration.id(),
                new Damage(
                        Stream.concat(found.keys().stream(), Stream.of(heard.key()))
                                .collect(toSet()),
                        found.words(),
                        refusal.isBlockedSync() || registration.isEsm() ? found.missed() : List.of()));
    }

    /** Describes a refusal that names no registration, with the holder that most likely caused it. */
    private Damage unattributed(String key, String evidence, Agent agent, LoggedRefusal refusal) {
        List<Registration> proxies =
                refusal.kind() == LoggedRefusal.Kind.FETCH ? likelyProxies(agent, refusal) : List.of();
        if (proxies.isEmpty()) {
            return new Damage(
                    Set.of(key), evidence, likelySender(agent, refusal).stream().toList());
        }
        return new Damage(
                Set.of(key),
                evidence + ", probably for " + PlainText.few(proxies, each -> each.words() + " on " + agent.name()),
                List.of(Holder.services(agent.name())));
    }

    /** Returns the proxies that may have the token, or the one among them that the line names. */
    private List<Registration> likelyProxies(Agent agent, LoggedRefusal refusal) {
        List<Registration> proxies = agent.api().registrations().all().stream()
                .filter(each -> each.service() != null && each.service().isProxy())
                .filter(each -> reach.includes(agent.name(), each) && !disks.clears(agent.node(), each))
                .toList();
        List<Registration> named = proxies.stream()
                .filter(each -> refusal.words().contains(" " + each.id() + " "))
                .toList();
        return named.isEmpty() ? proxies : named;
    }

    private Optional<Holder> likelySender(Agent agent, LoggedRefusal refusal) {
        if (refusal.isAgentsOwn()) {
            return Optional.of(Holder.agent(agent.name(), AgentSlot.AGENT));
        }
        if (refusal.kind() == LoggedRefusal.Kind.LOOKUP) {
            // The default slot was seen to have another token.
            return Optional.of(Holder.agent(agent.name(), AgentSlot.DNS));
        }
        return Optional.of(Holder.restartOfEsm(agent.name()))
                .filter(restart -> refusal.fitsEsm()
                        && agent.api().registrations().all().stream()
                                .anyMatch(each -> each.isEsm() && reach.includes(agent.name(), each)));
    }

    /** A marker stays for any token that does not work, one that died long ago included. Only the disk tells at once which it is. */
    void weigh(SyncWatch.Stuck stuck) {
        String key = stuck.node().name() + " " + stuck.registration().id();
        if (disks.convicts(stuck.node(), stuck.registration())) {
            damage.putIfAbsent(key, missed(stuck));
        } else {
            suspects.putIfAbsent(key, stuck);
        }
    }

    Damage missed(SyncWatch.Stuck stuck) {
        return Damage.of(
                stuck.node().name(),
                stuck.registration(),
                "is still registered with " + run.now().outgoing().words());
    }

    List<Damage> damage() {
        return List.copyOf(damage.values());
    }

    /** Returns what is stuck on some token, which may or may not be the outgoing one. */
    List<SyncWatch.Stuck> suspects() {
        return List.copyOf(suspects.values());
    }
}
