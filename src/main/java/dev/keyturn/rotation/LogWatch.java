package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.Agent;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.Node;
import dev.keyturn.consul.AgentApi;
import dev.keyturn.consul.Refusal;
import dev.keyturn.net.FanOut;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** Listens to every agent that can be reached, for refusals that the outgoing token's removal could cause. */
final class LogWatch implements AutoCloseable {
    /** A refusal, and the agent that logged it. */
    record Heard(String node, Refusal refusal) {
        String key() {
            return LogWatch.key(node, refusal.subject());
        }
    }

    private final ConsulCluster cluster;
    private final Refusal.Cause unrelated;
    private final Map<String, Agent> agents = new ConcurrentSkipListMap<>();
    private final Map<String, AgentApi.Log> logs = new ConcurrentHashMap<>();
    private final Map<String, Heard> heard = new ConcurrentHashMap<>();
    private final Set<String> syncedInVain = ConcurrentHashMap.newKeySet();
    private final Set<String> blocked = ConcurrentHashMap.newKeySet();
    private final Set<String> ended = ConcurrentHashMap.newKeySet();

    /** An emptied token is denied, and a deleted one is unknown; refusals of the other kind are not its doing. */
    LogWatch(ConsulCluster cluster, boolean emptied) {
        this.cluster = cluster;
        this.unrelated = emptied ? Refusal.Cause.UNKNOWN_TOKEN : Refusal.Cause.DENIED;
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
        List<String> broken = ended.stream().sorted().toList();
        for (String name : broken) {
            ended.remove(name);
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

    private void listenTo(Agent agent) {
        String name = agent.name();
        AgentApi.Log log = agent.api().log();
        agents.put(name, agent);
        logs.put(name, log);
        Threads.start("agent-log", () -> {
            try {
                log.forEachRefusal(refusal -> {
                    if (refusal.isDeniedNodeSync()) {
                        syncedInVain.add(name);
                    }
                    if (refusal.isBlockedSync()) {
                        blocked.add(key(name, refusal.subject()));
                    }
                    if (refusal.cause() != unrelated) {
                        heard.putIfAbsent(key(name, refusal.subject()), new Heard(name, refusal));
                    }
                });
            } finally {
                ended.add(name);
            }
        });
    }

    @Override
    public void close() {
        logs.values().forEach(AgentApi.Log::close);
    }
}
