package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.Agent;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.Node;
import dev.keyturn.consul.AgentLog;
import dev.keyturn.consul.AgentSlot;
import dev.keyturn.consul.Refusal;
import dev.keyturn.net.FanOut;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;

/** Listens to every agent that can be reached, for refusals that the outgoing token's removal could cause. */
final class LogWatch implements AutoCloseable {
    /** A refusal, and the agent that logged it. */
    record Heard(String node, Refusal refusal) {
        String key() {
            return LogWatch.key(node, refusal.subject());
        }
    }

    private final ConsulCluster cluster;
    private final Refusal.Cause cause;
    private final Map<String, Agent> agents = new ConcurrentSkipListMap<>();
    private final Map<String, AgentLog> logs = new ConcurrentHashMap<>();
    private final Map<String, Heard> heard = new ConcurrentHashMap<>();
    private final Set<String> syncedInVain = ConcurrentHashMap.newKeySet();
    private final Set<String> blocked = ConcurrentHashMap.newKeySet();

    /** An emptied token is denied, and a deleted one is unknown; refusals of the other kind are not its doing. */
    LogWatch(ConsulCluster cluster, boolean emptied) {
        this.cluster = cluster;
        this.cause = emptied ? Refusal.Cause.DENIED : Refusal.Cause.UNKNOWN_TOKEN;
    }

    static String key(String node, String subject) {
        return "log " + node + " " + subject;
    }

    /** Returns the agents that cannot be watched. */
    List<Unchecked> open(List<Node> nodes) {
        return FanOut.map(nodes, node -> {
                    if (!node.member().alive()) {
                        return Optional.of(new Unchecked(node.name(), "not watched: the agent is down"));
                    }
                    try {
                        listenTo(cluster.agent(node));
                        return Optional.<Unchecked>empty();
                    } catch (KeyturnException e) {
                        return Optional.of(new Unchecked(node.name(), "not watched: " + e.getMessage()));
                    }
                })
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    Collection<Agent> agents() {
        return agents.values();
    }

    Optional<Agent> agent(String name) {
        return Optional.ofNullable(agents.get(name));
    }

    /** Whether the agent has said that it could not sync one of these services or checks. */
    boolean hasBlocked(String node, List<String> parts) {
        return parts.stream().anyMatch(part -> blocked.contains(key(node, part)));
    }

    void forgetBlocked() {
        blocked.clear();
    }

    /** What has been heard since the last call. */
    List<Heard> drain() {
        return heard.keySet().stream()
                .sorted()
                .map(key -> requireNonNull(heard.remove(key)))
                .toList();
    }

    /** Agents that have synced but cannot show it, because their own token may not erase a marker. */
    Set<String> syncedInVain() {
        return syncedInVain;
    }

    /** Opens again the logs that broke off, and returns their agents' names. Throws if an agent is lost. */
    List<String> mend() {
        List<String> broken = namesOf(AgentLog::isBroken);
        for (String name : broken) {
            requireNonNull(logs.get(name)).close();
            try {
                listenTo(cluster.agent(requireNonNull(agents.get(name)).node()));
            } catch (KeyturnException e) {
                throw new KeyturnException(
                        "contact-lost",
                        "the trial lost contact with " + name + ": " + e.getMessage(),
                        "resume to start the trial afresh",
                        e);
            }
        }
        return broken;
    }

    /** Has each agent refuse one request in the way in which it would refuse the outgoing token. */
    void causeRefusals() {
        FanOut.forEach(logs.values(), log -> log.causeRefusal(cause));
    }

    /** The agents in whose logs that refusal has not been recognised. */
    List<String> withoutRefusal() {
        return namesOf(log -> !log.hasShownRefusal());
    }

    private List<String> namesOf(Predicate<AgentLog> wanted) {
        return logs.entrySet().stream()
                .filter(each -> wanted.test(each.getValue()))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    private void listenTo(Agent agent) {
        String name = agent.name();
        logs.put(name, agent.api().log(agent.info(), refusal -> {
            if (refusal.isDeniedNodeSync()) {
                syncedInVain.add(name);
            }
            if (refusal.isBlockedSync()) {
                blocked.add(key(name, refusal.subject()));
            }
            // A cache entry that nobody wants any more fails in the same words as DNS, so they count only where DNS may
            // have a slot that the API does not show.
            boolean explained = refusal.kind() == Refusal.Kind.LOOKUP
                    && !agent.info().slots().contains(AgentSlot.DNS);
            if (!explained && (refusal.cause() == cause || refusal.cause() == Refusal.Cause.EITHER)) {
                heard.putIfAbsent(key(name, refusal.subject()), new Heard(name, refusal));
            }
        }));
        agents.put(name, agent);
    }

    @Override
    public void close() {
        logs.values().forEach(AgentLog::close);
    }
}
