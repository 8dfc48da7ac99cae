package dev.keyturn.token.trial;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Ticker;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.agent.AgentLog;
import dev.keyturn.consul.agent.LoggedRefusal;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.journal.Damage;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Listens to every agent that can be reached, for refusals that the outgoing token's removal could cause. */
final class LogWatch implements AutoCloseable {
    /** A refusal, and the agent that logged it. */
    record Heard(String node, LoggedRefusal refusal, long nanoTime) {
        String key() {
            return Damage.logKey(node, refusal.subject());
        }

        /** Returns the key that all requests from one address to this agent share. */
        String senderKey() {
            return Damage.senderKey(node, refusal.sender());
        }
    }

    private static final int TRIES_PER_PROBE = 4;

    private final Ticker ticker;
    private final ConsulCluster cluster;
    private final LoggedRefusal.Cause cause;
    private final Map<String, Agent> agents = new ConcurrentSkipListMap<>();
    private final Map<String, AgentLog> logs = new ConcurrentHashMap<>();
    private final Queue<Heard> heard = new ConcurrentLinkedQueue<>();
    private final Queue<Heard> denials = new ConcurrentLinkedQueue<>();
    private final @Nullable String regranted;
    private final Set<String> unrecognised = new ConcurrentSkipListSet<>();
    private final Set<String> syncedInVain = ConcurrentHashMap.newKeySet();
    private final Set<String> blocked = ConcurrentHashMap.newKeySet();

    /** An emptied token is denied, and a deleted one is unknown; refusals of the other kind are not its doing.
     *
     * @param regranted the accessor of an incoming token that has other grants, whose denials count too; otherwise null
     */
    LogWatch(ConsulCluster cluster, Ticker ticker, boolean emptied, @Nullable String regranted) {
        this.regranted = regranted;
        this.ticker = ticker;
        this.cluster = cluster;
        this.cause = emptied ? LoggedRefusal.Cause.DENIED : LoggedRefusal.Cause.UNKNOWN_TOKEN;
    }

    /** Returns the agents that cannot be watched. */
    List<NotChecked> open(List<Node> nodes) {
        return FanOut.present(nodes, node -> {
            if (!node.member().alive()) {
                return Optional.of(new NotChecked(node.name(), "not watched: the agent is down"));
            }
            try {
                listenTo(cluster.agent(node));
                return Optional.<NotChecked>empty();
            } catch (KeyturnException e) {
                return Optional.of(new NotChecked(node.name(), "not watched: " + e.getMessage()));
            }
        });
    }

    Collection<Agent> agents() {
        return agents.values();
    }

    Optional<Agent> agent(String name) {
        return Optional.ofNullable(agents.get(name));
    }

    /** Returns whether the agent has said that it could not sync one of these services or checks. */
    boolean hasBlocked(String node, List<String> parts) {
        return parts.stream().anyMatch(part -> blocked.contains(Damage.logKey(node, part)));
    }

    void forgetBlocked() {
        blocked.clear();
    }

    /** Returns what has been heard since the last call. */
    List<Heard> drain() {
        return Stream.generate(heard::poll).limit(heard.size()).toList();
    }

    /** Agents that have synced but cannot show it, because their own token may not erase a marker. */
    Set<String> syncedInVain() {
        return syncedInVain;
    }

    /** Throws if a request has been denied that may have had the incoming token. Costs no call. */
    void requireNoDenials() {
        if (!denials.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.REQUESTS_DENIED,
                    "the new token may lack a right: "
                            + PlainText.few(denials.stream()
                                    .map(each -> each.node() + " logged: "
                                            + each.refusal().words())
                                    .distinct()
                                    .toList()),
                    "its holders have it now, so roll back; or give it the right and resume; or accept this if another client is denied");
        }
    }

    /** Opens again the logs that broke off, which is no gap while the token still works. Throws if an agent is lost. */
    void mend() {
        for (String name : namesOf(AgentLog::isBroken)) {
            requireNonNull(logs.get(name)).close();
            try {
                listenTo(cluster.agent(requireNonNull(agents.get(name)).node()));
            } catch (KeyturnException e) {
                throw lost("the trial lost contact with " + name + ": " + e.getMessage());
            }
        }
    }

    /** Throws if a log has ended, since a refusal may have gone unheard. Costs no call. */
    void requireUnbroken() {
        List<String> broken = namesOf(AgentLog::isBroken);
        if (!broken.isEmpty()) {
            throw lost("the log of " + PlainText.few(broken) + " broke off during the trial");
        }
    }

    /** Finds out in which logs Keyturn recognises a refusal. The others prove nothing. */
    void recognise(Duration patience, Cancellation stop) {
        unrecognised.addAll(silentAfterRefusal(patience, stop));
    }

    Set<String> unrecognised() {
        return unrecognised;
    }

    /** Throws unless each log that once showed a refusal shows another, and so has been read up to this moment. */
    void requireAlive(Duration patience, Cancellation stop) {
        List<String> silent = silentAfterRefusal(patience, stop);
        if (!silent.isEmpty()) {
            throw lost("the log of " + PlainText.few(silent)
                    + " went quiet: it did not show a request that Keyturn had it refuse");
        }
    }

    /** Has each agent refuse a request as it would refuse the outgoing token, and returns those whose logs do not show it. */
    private List<String> silentAfterRefusal(Duration patience, Cancellation stop) {
        List<String> silent = logs.keySet().stream()
                .filter(name -> !unrecognised.contains(name))
                .toList();
        Deadline end = Deadline.after(patience);
        // The request itself may be what gets lost, so it is sent at least twice.
        for (int sent = 0; !silent.isEmpty() && (sent < 2 || !end.hasPassed()); sent++) {
            FanOut.forEach(silent, name -> {
                stop.check();
                requireNonNull(logs.get(name)).causeRefusal(cause);
            });
            stop.waitUntil(
                    patience.dividedBy(TRIES_PER_PROBE), () -> withoutRefusal().isEmpty());
            silent = withoutRefusal();
        }
        return silent;
    }

    /** Returns the agents whose logs have yet to show the latest refusal that Keyturn caused. */
    private List<String> withoutRefusal() {
        return namesOf(log -> !log.hasShownRefusal()).stream()
                .filter(name -> !unrecognised.contains(name))
                .toList();
    }

    private static KeyturnException lost(String message) {
        return new KeyturnException(
                ErrorCode.CONTACT_LOST, message, "check the way to that agent, then resume to start the trial afresh");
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
            if (regranted != null && refusal.mayDeny(regranted)) {
                denials.add(new Heard(name, refusal, ticker.nanoTime()));
            }
            if (refusal.isBlockedSync()) {
                blocked.add(Damage.logKey(name, refusal.subject()));
            }
            // A cache entry that nobody wants any more fails in the same words as DNS, so they count only where DNS may
            // have a slot that the API does not show.
            boolean explained = refusal.kind() == LoggedRefusal.Kind.LOOKUP
                    && !agent.info().slots().contains(AgentSlot.DNS);
            if (!explained && (refusal.cause() == cause || refusal.cause() == LoggedRefusal.Cause.EITHER)) {
                heard.add(new Heard(name, refusal, ticker.nanoTime()));
            }
        }));
        agents.put(name, agent);
    }

    @Override
    public void close() {
        logs.values().forEach(AgentLog::close);
    }
}
