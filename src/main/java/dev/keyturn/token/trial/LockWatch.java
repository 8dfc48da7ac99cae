package dev.keyturn.token.trial;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.catalog.ConsulSession;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.kv.KvApi;
import dev.keyturn.consul.service.Esm;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Damage;
import dev.keyturn.token.journal.RotationRun;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Watches the locks that the outgoing token could be holding. A session that is not renewed ends, and its locks with it. */
final class LockWatch {
    private final RotationRun run;
    private final Map<ConsulSession, List<String>> locks = new LinkedHashMap<>();

    private final List<NotChecked> gaps = new ArrayList<>();

    /** The token must still exist. */
    LockWatch(RotationRun run, List<Node> nodes, Set<String> excused) {
        this.run = run;
        ConsulCluster cluster = run.cluster();
        List<Secret> tokens = run.outgoingSecrets();
        List<ConsulSession> renewed = cluster.catalog().sessions().stream()
                .filter(session -> !session.ttl().isZero())
                .toList();
        Set<Permission> allowed = cluster.acl()
                .allowedToAny(
                        tokens,
                        Stream.concat(
                                        nodes.stream().map(Node::name),
                                        renewed.stream().map(ConsulSession::node))
                                .map(node -> Permission.write("session", node))
                                .toList());
        if (allowed.isEmpty()) {
            return;
        }
        cluster.lacking(List.of(Permission.read("session", ""), Permission.read("key", "")))
                .forEach(right -> gaps.add(new NotChecked(
                        "locks", "watched only in part: Keyturn's token lacks " + right + " for all names")));
        List<ConsulSession> inReach = renewed.stream()
                .filter(session -> allowed.contains(Permission.write("session", session.node())))
                .toList();
        List<KvApi.Value> held = inReach.isEmpty() ? List.of() : held(cluster);
        Set<Permission> keys = cluster.acl()
                .allowedToAny(
                        tokens,
                        held.stream()
                                .map(value -> Permission.write("key", value.key()))
                                .toList());
        for (ConsulSession session : inReach) {
            List<String> own = held.stream()
                    .filter(value -> value.session().equals(session.id())
                            && keys.contains(Permission.write("key", value.key()))
                            && !excused.contains(key(value.key())))
                    .map(KvApi.Value::key)
                    .toList();
            if (!own.isEmpty()) {
                locks.put(session, own);
            }
        }
    }

    List<NotChecked> gaps() {
        return gaps;
    }

    /** Returns how long after the removal the last of these sessions would have ended. */
    Duration longestLife() {
        return locks.keySet().stream()
                .map(session -> session.ttl().multipliedBy(2))
                .reduce(Duration.ZERO, Durations::longer);
    }

    /**
     * A session ran out only if it ends between one and two TTLs after the removal. Where its agent's log is seen, a
     * refused renewal would have shown there first; otherwise its owner has ended it.
     */
    List<Damage> lost(Duration sinceFirstRemoval, Duration sinceLastRemoval, LogWatch logs) {
        if (locks.isEmpty()) {
            return List.of();
        }
        Set<String> live = run.cluster().catalog().sessions().stream()
                .map(ConsulSession::id)
                .collect(toSet());
        locks.keySet()
                .removeIf(session -> live.contains(session.id())
                        ? sinceLastRemoval.compareTo(session.ttl()
                                        .multipliedBy(2)
                                        .plus(run.pace().drain()))
                                > 0
                        : sinceFirstRemoval.compareTo(session.ttl()) < 0
                                || logs.agent(session.node()).isPresent());
        return locks.entrySet().stream()
                .filter(each -> !live.contains(each.getKey().id()))
                .flatMap(each -> each.getValue().stream()
                        .map(key -> new Damage(
                                Set.of(key(key)),
                                "a process on " + each.getKey().node() + " lost its lock on " + key,
                                key.equals(Esm.LEADER_KEY)
                                        ? List.of(Holder.restartOfEsm(
                                                each.getKey().node()))
                                        : List.of())))
                .toList();
    }

    private List<KvApi.Value> held(ConsulCluster cluster) {
        try {
            return cluster.datacenters().stream()
                    .flatMap(datacenter -> cluster.only(datacenter).kv().all().values().stream())
                    .filter(value -> !value.session().isEmpty())
                    .toList();
        } catch (KeyturnException e) {
            gaps.add(new NotChecked("locks", "not watched: " + e.getMessage()));
            return List.of();
        }
    }

    private static String key(String lock) {
        return "lock " + lock;
    }
}
