package dev.keyturn.app;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.app.certificates.Joins;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.message.MessageServer;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Listens for the window while any node is awaited, and looks for issued ones in their clusters. Locking does not stop it. */
public final class JoinListenerSupervisor implements AutoCloseable {
    private static final Duration BEAT = Duration.ofMillis(500);
    private static final Duration RETRY = Duration.ofSeconds(3);
    private static final Duration FOLLOWED = Duration.ofDays(1);

    private final Joins joins;
    private final Clock clock;
    private final Consumer<Status> watcher;
    private final Cancellation closed = new Cancellation();
    private final Map<Endpoint, MessageServer> servers = new HashMap<>();
    private final Map<Endpoint, Deadline> retries = new HashMap<>();
    private final Map<Endpoint, Port> ports = new ConcurrentHashMap<>();
    private final Map<String, Deadline> looks = new ConcurrentHashMap<>();
    private final Map<String, KeyturnException> troubles = new ConcurrentHashMap<>();

    /**
     * Says who listens at one address that tokens name.
     *
     * @param own this process listens; otherwise another Keyturn does, unless there is a failure
     */
    public record Port(boolean own, @Nullable KeyturnException failure) {}

    /** Holds the state of each port and, by token, what last went wrong for its node. */
    public record Status(Map<Endpoint, Port> ports, Map<String, KeyturnException> troubles) {
        public static final Status IDLE = new Status(Map.of(), Map.of());
    }

    /** The watcher is called on other threads. */
    public JoinListenerSupervisor(Workspace workspace, Consumer<Status> watcher) {
        this.joins = workspace.joins();
        this.clock = workspace.wiring().clock();
        this.watcher = watcher;
        Threads.start("reception", () -> {
            repeat(this::listen);
            servers.values().forEach(MessageServer::close);
        });
        Threads.start("arrivals", () -> repeat(this::follow));
    }

    /** Has every issued node looked for again now, however old its token. */
    public void lookAgain() {
        joins.tokens().records().all().forEach(token -> looks.put(token.id(), Deadline.after(Duration.ZERO)));
    }

    private void repeat(Consumer<List<JoinRecord>> work) {
        Status told = Status.IDLE;
        while (!closed.isCancelled()) {
            try {
                work.accept(joins.tokens().records().all());
                Status status = new Status(Map.copyOf(ports), Map.copyOf(troubles));
                if (!status.equals(told)) {
                    watcher.accept(status);
                    told = status;
                }
            } catch (RuntimeException e) {
                // The window's own reading of the preferences reports it.
                Logger.getLogger(JoinListenerSupervisor.class.getName())
                        .log(Level.FINE, "join tokens could not be read", e);
            }
            Cancellation.never().waitUntil(BEAT, closed::isCancelled);
        }
    }

    private void listen(List<JoinRecord> tokens) {
        Set<Endpoint> named = tokens.stream()
                .filter(token -> token.isAwaited(clock.instant()))
                .map(token -> token.request().address())
                .collect(toSet());
        ports.keySet().retainAll(named);
        retries.keySet().retainAll(named);
        Map<Endpoint, Endpoint> bindings = bindings(named);
        for (Endpoint bound : List.copyOf(servers.keySet())) {
            if (!bindings.containsValue(bound)) {
                requireNonNull(servers.remove(bound)).close();
            }
        }
        bindings.forEach((address, binding) -> {
            Deadline retry = retries.get(address);
            if (servers.containsKey(binding) || retry == null || retry.hasPassed()) {
                ports.put(address, open(address, binding));
            }
        });
    }

    /** An address that is not this machine's is forwarded to it, and there is no telling to which of its own. Debian resolves a machine's own name to loopback. */
    private static Map<Endpoint, Endpoint> bindings(Set<Endpoint> named) {
        return named.stream().collect(Collectors.toMap(address -> address, address -> {
            boolean local = named.stream()
                    .filter(other -> other.port() == address.port())
                    .allMatch(other -> MessageServer.isLocal(other.host())
                            && (Endpoint.isLoopback(other.host()) || !MessageServer.leadsToLoopback(other.host())));
            return local ? address : new Endpoint(true, "0.0.0.0", address.port());
        }));
    }

    private Port open(Endpoint address, Endpoint binding) {
        try {
            servers.computeIfAbsent(
                    binding, free -> joins.listen(free, cluster -> true, visit -> note(visit.id(), visit.failure())));
            return new Port(true, null);
        } catch (KeyturnException e) {
            retries.put(address, Deadline.after(RETRY));
            return new Port(false, joins.isAnswering(address) ? null : e);
        }
    }

    /** Looks for each issued node less and less often, since each look may start a session on the cluster. */
    private void follow(List<JoinRecord> tokens) {
        for (JoinRecord token : tokens) {
            JoinRecord.Use use = token.use();
            if (use == null || token.stage() != JoinRecord.Stage.ISSUED) {
                continue;
            }
            Duration age = Duration.between(use.time(), clock.instant());
            Deadline next = looks.get(token.id());
            if (next == null ? age.compareTo(FOLLOWED) < 0 : next.hasPassed()) {
                looks.put(token.id(), Deadline.after(Durations.longer(Duration.ofSeconds(1), age.dividedBy(20))));
                try {
                    joins.tokens().follow(token);
                    note(token.id(), null);
                } catch (KeyturnException e) {
                    note(token.id(), e);
                }
            }
        }
    }

    private void note(String id, @Nullable KeyturnException failure) {
        if (failure == null) {
            troubles.remove(id);
        } else if (!id.isEmpty()) {
            troubles.put(id, failure);
        }
    }

    @Override
    public void close() {
        closed.cancel();
    }
}
