package dev.keyturn.demo;

import static dev.keyturn.demo.SimulatedAcls.object;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Threads;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.demo.SimulatedCall.Reply;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.InMemoryCa;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Simulates a one-datacenter Consul of a current release in this process, with a CA of its own and real TLS on loopback. */
public final class SimulatedCluster implements AutoCloseable {
    static final String DATACENTER = "dc1";
    static final Duration SYNC_INTERVAL = Duration.ofSeconds(2);
    static final Duration MAX_QUERY_TIME = Duration.ofSeconds(2);
    private static final Duration SYNC_DELAY = Duration.ofMillis(400);

    private final Instant born = Instant.now().minus(Duration.ofDays(900));

    private final Secret management = Secret.randomUuid();
    private final InMemoryCa authority =
            new InMemoryCa("Simulated Consul Agent CA", born, born.plus(Duration.ofDays(1825)));
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Threads.named("simulated-sync"));
    private final Map<String, SimulatedListener> listeners = new LinkedHashMap<>();
    private final Map<String, SimulatedAgent> agents = new LinkedHashMap<>();
    private final SimulatedAcls acls = new SimulatedAcls(management, born);
    private final SimulatedKv kv = new SimulatedKv(acls);
    private final List<ObjectNode> connectRoots = new ArrayList<>();
    private final SimulatedRoutes routes = new SimulatedRoutes(
            agents, acls, kv, new SimulatedQueries(acls), connectRoots, agent -> syncAfter(agent, SYNC_DELAY, false));
    private volatile SimulatedCall.Fault fault = (call, simulation) -> simulation.apply(call);

    private volatile SimulatedCall.LogFault logFault = (line, streamAge) -> line;

    public void addAgent(String name, boolean server, Secret agentToken) {
        addAgent(name, server, agentToken, issue(server, Instant.now().plus(Duration.ofDays(200))));
    }

    /** Adds an agent that speaks plain HTTP, which saves the handshakes where thousands of connections are made. */
    public void addPlainAgent(String name, boolean server, Secret agentToken) {
        addAgent(name, server, agentToken, null);
    }

    /** Returns an agent's certificate from the file CA, as {@code consul tls} makes it. */
    public CertifiedKey issue(boolean server, Instant end) {
        String role = (server ? "server." : "client.") + DATACENTER + ".consul";
        return authority.issue(
                role,
                List.of(role, "localhost", "127.0.0.1"),
                Collections.min(
                        List.of(end.minus(Duration.ofDays(365)), Instant.now().minus(Duration.ofDays(40)))),
                end);
    }

    /** Publishes a Connect root, which becomes the active one. */
    public synchronized void publishConnectRoot(X509Certificate root, List<X509Certificate> intermediates) {
        connectRoots.forEach(earlier -> earlier.put("Active", false));
        ObjectNode entry = object().put("Active", true).put("RootCert", Certificates.toPem(List.of(root)));
        intermediates.forEach(
                each -> entry.withArrayProperty("IntermediateCerts").add(Certificates.toPem(List.of(each))));
        connectRoots.add(entry);
    }

    synchronized void addAgent(String name, boolean server, Secret agentToken, @Nullable CertifiedKey served) {
        SimulatedAgent agent = new SimulatedAgent(name, server, acls, served);
        agent.slots.put("agent", agentToken.reveal());
        agents.put(name, agent);
        Function<SimulatedCall, Reply> api = call -> fault.apply(call, this::answer);
        listeners.put(name, new SimulatedListener(agent, api, (line, age) -> logFault.apply(line, age)));
        syncAfter(agent, SYNC_INTERVAL, true);
    }

    public synchronized void addPolicy(String name, String rules) {
        acls.define(object().put("Name", name).put("Rules", rules));
    }

    /** Adds a token as Consul's API takes it, such as {@code Map.of("Description", "x")}. Returns its secret. */
    public synchronized Secret addToken(Map<String, ?> fields, Duration age) {
        return Secret.of(acls.create(
                        SimulatedCall.JSON.valueToTree(fields), Instant.now().minus(age))
                .path("SecretID")
                .asText());
    }

    /** Has the servers date new tokens by that clock. */
    public synchronized void follow(Clock clock) {
        acls.clock = clock;
    }

    public void inject(SimulatedCall.Fault next) {
        fault = next;
    }

    public void injectIntoLogs(SimulatedCall.LogFault next) {
        logFault = next;
    }

    /** Has every agent run a full sync now. */
    public synchronized void syncAll() {
        agents.values().forEach(SimulatedAgent::sync);
    }

    /** Gives an agent a data directory, for host access to read. */
    public synchronized void keepDataIn(String node, Path folder) {
        agent(node).keepDataIn(folder);
    }

    synchronized void keepCertificatesIn(String node, Path folder) throws IOException {
        agent(node).keepCertificatesIn(folder, Certificates.toPem(List.of(authority())));
    }

    /** Has a DNS query reach that agent, and returns whether it is answered. */
    public synchronized boolean answersDns(String node) {
        return agent(node).answersDns();
    }

    /** Adds a service that has no token, as if from the agent's configuration. It is given as agent/service/register takes it. */
    public synchronized void configureService(String node, Map<String, ?> definition) {
        agent(node).registered.register(SimulatedCall.JSON.valueToTree(definition), "");
        agent(node).syncChanges();
    }

    public Secret management() {
        return management;
    }

    public X509Certificate authority() {
        return authority.certificate();
    }

    public synchronized Endpoint endpoint(String node) {
        return requireNonNull(listeners.get(node)).endpoint();
    }

    /** Returns what an agent's slot holds, which no real agent would tell. */
    public synchronized Secret slot(String node, String slot) {
        return Secret.of(agent(node).slots.getOrDefault(slot, ""));
    }

    /** The agents share one address, so each has an override of the port rule. */
    public synchronized SavedConsul describe(String name, Secret token) {
        return new ConsulForm(name)
                .addresses(agents.values().stream()
                        .filter(agent -> agent.server)
                        .map(agent -> endpoint(agent.name).toString())
                        .collect(joining(",")))
                .authorities(List.of(authority()))
                .token(token)
                .agentAddresses(agents.keySet().stream()
                        .map(node -> node + "="
                                + (endpoint(node).tls() ? ":" + endpoint(node).port() : endpoint(node)))
                        .toList())
                .build();
    }

    synchronized void setDefaultToken(String node, Secret token) {
        agent(node).slots.put("default", token.reveal());
    }

    synchronized void addService(String node, String name, Supplier<String> token) {
        agent(node).services.put(name, token);
        configureService(node, passing(name, name));
    }

    /** Adds a service whose token was deleted by hand. Its check has since run out, or somebody took it out of the catalog. */
    public synchronized void addGhost(String node, String id, String name, boolean hidden) {
        configureService(node, passing(id, name));
        SimulatedAgent agent = agent(node);
        agent.registered.register(
                SimulatedCall.JSON.valueToTree(passing(id, name)),
                Secret.randomUuid().reveal());
        if (hidden) {
            agent.registry.unlist(object().put("ServiceID", id));
        } else {
            agent.registered.setStatus("service:" + id, "critical", "TTL expired");
        }
    }

    private static Map<String, ?> passing(String id, String name) {
        return Map.of("ID", id, "Name", name, "Check", Map.of("TTL", "30s", "Status", "passing"));
    }

    private SimulatedAgent agent(String node) {
        return requireNonNull(agents.get(node));
    }

    /** Stores a value, and returns a way to read it as it changes. */
    synchronized Supplier<String> putValue(String key, String value) {
        kv.put(key, value);
        return () -> kv.get(key);
    }

    private synchronized Reply answer(SimulatedCall call) {
        return routes.answer(call);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Closing the timer cancels them all.
    private synchronized void syncAfter(SimulatedAgent agent, Duration delay, boolean repeat) {
        if (!timer.isShutdown()) {
            Runnable sync = () -> {
                synchronized (this) {
                    if (repeat) {
                        syncAfter(agent, delay, true);
                    }
                    agent.sync();
                }
            };
            timer.schedule(sync, delay.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    @Override
    public void close() {
        List<SimulatedListener> open;
        synchronized (this) {
            timer.shutdownNow();
            open = List.copyOf(listeners.values());
        }
        open.forEach(SimulatedListener::close);
    }

    CertifiedKey signer() {
        return authority.identity();
    }
}
