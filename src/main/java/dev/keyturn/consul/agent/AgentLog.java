package dev.keyturn.consul.agent;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Threads;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.ConsulHttp;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.net.http.HttpPeer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the refusals in one agent's log, from the moment when it is opened. The listener is called on other threads. */
public final class AgentLog implements AutoCloseable {
    /** An agent logs a request's own line just after that of its failed call, and sends its log on every 200 ms. */
    private static final Duration BETWEEN_CALL_AND_REQUEST = Duration.ofMillis(500);

    private static final int RECENT_LINES = 512;

    private final ConsulHttp agent;
    private final AgentInfo info;
    private final Consumer<LoggedRefusal> listener;
    private final Set<HttpPeer.Lines> streams = ConcurrentHashMap.newKeySet();
    private final String probeName =
            ConsulCall.OWN_PROBE + "-" + UUID.randomUUID().toString().substring(0, 8);

    private final AtomicInteger probeNumber = new AtomicInteger();

    /**
     * This holds the latest refusals' lines, each with the stream that brought it, since two streams bring the same ones
     * while they overlap.
     */
    private final Map<String, HttpPeer.Lines> recent = new LinkedHashMap<>();

    /** These are the reports of failed lookups that are still waiting for the line of a request. */
    private final Queue<Runnable> lookups = new ConcurrentLinkedQueue<>();
    /** These match the refusals that have been caused, and not read yet. */
    private final Set<Predicate<LoggedRefusal>> expected = ConcurrentHashMap.newKeySet();

    private volatile HttpPeer.@Nullable Lines newest;
    private volatile boolean closed;
    private volatile boolean broken;

    AgentLog(ConsulHttp agent, AgentInfo info, Consumer<LoggedRefusal> listener) {
        this.agent = agent;
        this.info = info;
        this.listener = listener;
        openStream();
    }

    /** Returns whether it has ended by itself, so that lines are being missed. */
    public boolean isBroken() {
        return broken;
    }

    /**
     * Makes a request that the agent must refuse for that cause. Once {@link #hasShownRefusal} is true, the log is known
     * to be alive, to be worded as Keyturn expects, and to have been read up to that request.
     */
    public void causeRefusal(LoggedRefusal.Cause cause) {
        // A repeat asks for the same line, and no line of an earlier request counts for this one.
        String name = probeName + "-" + (hasShownRefusal() ? probeNumber.incrementAndGet() : probeNumber.get());
        expected.add(line -> line.kind() == LoggedRefusal.Kind.PROBE
                && line.cause() == cause
                && line.subject().contains(name + " "));
        if (info.servesDns() && info.logsFailedDns()) {
            expected.add(line -> line.kind() == LoggedRefusal.Kind.CALL && line.cause() == cause);
        }
        ConsulCall call = cause == LoggedRefusal.Cause.DENIED
                ? ConsulCall.get("acl/policy", name).as(Secret.of("anonymous"))
                : ConsulCall.get("kv", name).as(Secret.randomUuid());
        try {
            agent.send(call.query("stale", "").asProbe());
        } catch (KeyturnException e) {
            Logger.getLogger(AgentLog.class.getName()).log(Level.FINE, "the request failed, as it should", e);
        }
    }

    public boolean hasShownRefusal() {
        return expected.isEmpty();
    }

    @Override
    public void close() {
        closed = true;
        streams.forEach(HttpPeer.Lines::close);
    }

    /** An agent with a write timeout drops the lines that come after it, so a second stream takes over before then. */
    private void openStream() {
        HttpPeer.Lines lines = agent.stream(
                ConsulCall.get("agent/monitor").query("loglevel", "warn").query("logjson", "true"));
        streams.add(lines);
        newest = lines;
        Threads.start("agent-log", () -> {
            try {
                lines.forEach(line -> LoggedRefusal.of(line, info.deregistersWithOwnToken())
                        .filter(refusal -> isFirstHeard(line, lines))
                        .ifPresent(this::hear));
            } finally {
                streams.remove(lines);
                if (lines.equals(newest)) {
                    broken = true;
                }
            }
        });
        if (closed) {
            lines.close();
        } else if (!info.writeTimeout().isZero()) {
            after(info.writeTimeout().dividedBy(2), () -> Threads.start("agent-log", this::openNextStream));
            after(info.writeTimeout(), lines::close);
        }
    }

    private synchronized boolean isFirstHeard(String line, HttpPeer.Lines stream) {
        if (info.writeTimeout().isZero()) {
            return true;
        }
        if (recent.size() > RECENT_LINES) {
            recent.remove(recent.keySet().iterator().next());
        }
        return recent.computeIfAbsent(line, any -> stream).equals(stream);
    }

    private void openNextStream() {
        try {
            if (!closed) {
                openStream();
            }
        } catch (KeyturnException e) {
            broken = true;
        }
    }

    private void hear(LoggedRefusal refusal) {
        switch (refusal.kind()) {
            case CALL -> {}
            case LOOKUP -> {
                // It was DNS only if no request's line follows.
                Runnable report = () -> listener.accept(refusal);
                lookups.add(report);
                after(BETWEEN_CALL_AND_REQUEST, () -> {
                    if (lookups.remove(report)) {
                        report.run();
                    }
                });
            }
            case PROBE -> {
                if (refusal.subject().contains(probeName)) {
                    Stream.generate(lookups::poll).takeWhile(Objects::nonNull).forEach(Runnable::run);
                }
            }
            default -> {
                if (refusal.isLookupOverHttp()) {
                    lookups.poll();
                }
                listener.accept(refusal);
            }
        }
        expected.removeIf(each -> each.test(refusal));
    }

    private static void after(Duration delay, Runnable action) {
        CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                .execute(action);
    }
}
