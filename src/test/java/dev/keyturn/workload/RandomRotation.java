package dev.keyturn.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.app.tokens.Tokens;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.demo.SimulatedCall;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Simulation;
import dev.keyturn.lab.SkippingTicker;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.Timeouts;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.RotationRequest;
import dev.keyturn.token.rotation.InterruptedTrials;
import dev.keyturn.token.search.HolderSearch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One seed's token, holders and fault, with an administrator who answers each pause, and the promises that must hold throughout. */
final class RandomRotation {
    private static final int LONGEST_QUERY_SECONDS = 4;
    private static final int MOST_PAUSES = 8;
    private static final List<String> NODES = List.of("s1", "c1", "c2");

    private enum Fault {
        NONE,
        QUIET_LOG,
        NETWORK_CUT,
        LOST_REPLY,
        CLOCK_JUMP,
        ERROR,
        KILL,
        STOP,
        NEW_TOKEN_DELETED,
        HOLDER_REVERTED,
        OTHER_DEAD_CLIENT
    }

    /** A holder asks every so many seconds, or never for zero. One that Keyturn is not told of can be mended by hand. */
    private record Client(String name, Supplier<String> secret, int period, Consumer<String> byHand) {}

    private final Admin admin;
    private final Simulation simulation;
    private final RawConsul api;
    private final RawConsul.Token own;
    private final Random random;
    private final String key;
    private final Fault fault;
    private final int faultSecond;
    private final List<Client> clients = new ArrayList<>();
    private final List<Holder> typed = new ArrayList<>();
    private final List<Runnable> tidying = new ArrayList<>();
    private final List<String> events = new ArrayList<>();
    private final AtomicInteger writesUntilFault;
    private final AtomicBoolean armed = new AtomicBoolean(true);
    private final AtomicBoolean syncDue = new AtomicBoolean();
    private final AtomicBoolean loseReply = new AtomicBoolean();
    private final AtomicInteger sinceDeletion = new AtomicInteger(Integer.MIN_VALUE);
    private final AtomicInteger cutFor = new AtomicInteger();
    private Cancellation stop = new Cancellation();
    private RawConsul.Token old;

    RandomRotation(Admin admin, Simulation simulation, RawConsul.Token own, int seed) {
        this.admin = admin;
        this.simulation = simulation;
        this.api = simulation.admin;
        this.own = own;
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.key = "app-" + seed;
        this.fault = Fault.values()[random.nextInt(Fault.values().length)];
        this.faultSecond = random.nextInt(3);
        this.writesUntilFault = new AtomicInteger(1 + random.nextInt(24));
    }

    /** Returns what happened: each pause's code, and the last state. */
    List<String> run() {
        old = api.token(Map.of(
                "Description",
                key,
                "Policies",
                List.of(Map.of("Name", "agents")),
                "ServiceIdentities",
                List.of(Map.of("ServiceName", key)),
                "ExpirationTTL",
                "2h"));
        boolean hostAccess = random.nextInt(12) == 0;
        if (hostAccess) {
            admin.run("host", "add", "*", "--local").exits(0);
            tidying.add(() -> admin.run("host", "remove", "*", "--yes").exits(0));
        }
        placeHolders();
        wire();
        Rotation rotation = drive(engine -> engine.start(plan(), Resumption.AS_IT_IS, ProgressListener.NONE, stop));
        armed.set(false);
        for (int pauses = 0; rotation != null && !rotation.isFinished(); pauses++) {
            assertThat(pauses)
                    .as("pauses %s with %s, at last %s", events, fault, rotation.pause())
                    .isLessThan(MOST_PAUSES);
            rotation = answer(rotation);
        }
        assertThat(clients)
                .allSatisfy(client -> assertThat(api.works(client.secret().get()))
                        .as("%s works after %s with %s", client.name(), events, fault)
                        .isTrue());
        assertThat(api.accessorsDescribed(key)).hasSize(1);
        assertThat(api.markers()).isEmpty();
        tidying.forEach(Runnable::run);
        api.delete("acl/token/" + api.accessorsDescribed(key).get(0));
        if (rotation != null) {
            admin.writes = WriteObserver.logging();
            admin.workspace().procedures().forget(rotation.id(), false);
        }
        return events;
    }

    private void placeHolders() {
        api.put("kv/" + key, "token = " + old.secret());
        add("the key", () -> api.value(key).replace("token = ", ""), null);
        tidying.add(() -> api.put("kv/" + key, ""));
        if (random.nextInt(3) == 0) {
            String query = "query/"
                    + api.call("POST", "query", Map.of("Token", old.secret()))
                            .json()
                            .path("ID")
                            .asText();
            add("the query", () -> api.get("query").findValuesAsText("Token").get(0), null);
            tidying.add(() -> api.delete(query));
        }
        if (random.nextInt(3) == 0) {
            Path file = admin.file(key, old.secret());
            boolean known = random.nextInt(3) > 0;
            add("the file", () -> Io.read(file), known ? null : secret -> Io.write(file, secret));
            if (known) {
                typed.add(Holder.parse("file:" + file));
            }
        }
        if (random.nextInt(3) == 0) {
            AtomicReference<String> memory = new AtomicReference<>(old.secret());
            add("the process", memory::get, memory::set);
        }
        if (random.nextInt(4) == 0) {
            slot("default", "", true);
        }
        if (random.nextInt(4) == 0) {
            boolean known = random.nextBoolean();
            String node = slot("agent", simulation.agentSecret.reveal(), known);
            if (known) {
                typed.add(Holder.parse("agent@" + node));
            }
        }
        if (random.nextInt(6) == 0) {
            Consumer<String> register = secret -> simulation.at("c2").as(secret).register(key);
            register.accept(old.secret());
            clients.add(new Client(
                    "the idle service",
                    () -> simulation.stored("c2").get(key).path("Token").asText(),
                    0,
                    register));
            tidying.add(() -> simulation.at("c2").put("agent/service/deregister/" + key, ""));
        }
    }

    private String slot(String slot, String before, boolean known) {
        String node = NODES.get(1 + random.nextInt(2));
        simulation.setSlot(node, slot, old.secret());
        clients.add(new Client(
                "the " + slot + " slot",
                () -> simulation.cluster.slot(node, slot).reveal(),
                0,
                known ? null : secret -> simulation.setSlot(node, slot, secret)));
        tidying.add(0, () -> simulation.setSlot(node, slot, before));
        return node;
    }

    private void add(String name, Supplier<String> secret, Consumer<String> byHand) {
        clients.add(new Client(name, secret, 1 + random.nextInt(LONGEST_QUERY_SECONDS), byHand));
    }

    /** What the wizard ticks by itself, and what this administrator knows of besides. */
    private RotationPlan plan() {
        Tokens tokens = admin.workspace().tokens();
        List<Holder> holders = typed.isEmpty()
                ? null
                : Stream.concat(
                                tokens
                                        .holders(
                                                "simulated",
                                                tokens.list("simulated").choose(old.accessor()))
                                        .suggestions()
                                        .stream()
                                        .filter(HolderSearch.Suggestion::byDefault)
                                        .map(HolderSearch.Suggestion::holder),
                                typed.stream())
                        .toList();
        // This administrator knows that the idle service's registrar reads the key.
        return tokens.plan("simulated", RotationRequest.of(old.accessor(), holders, null))
                .accepting(Set.of(ErrorCode.SOURCE_UNKNOWN));
    }

    /** Runs one command, and checks what must be true whenever one has ended. Null if Keyturn was killed before it had begun. */
    private Rotation drive(Consumer<Procedures> command) {
        try {
            command.accept(admin.workspace().procedures());
        } catch (Crash e) {
            events.add("crashed");
            InterruptedTrials next = admin.workspace().rotations().interruptedTrials();
            next.all().forEach(next::restore);
        }
        simulation.cluster.injectIntoLogs((line, age) -> line);
        cutFor.set(0);
        stop = new Cancellation();
        sinceDeletion.set(Integer.MIN_VALUE);
        Rotation rotation = admin.workspace().rotations().records().all().stream()
                .findFirst()
                .orElse(null);
        if (rotation != null) {
            events.add(
                    rotation.pause() == null
                            ? rotation.state().word()
                            : rotation.pause().code().word());
            if (!rotation.isFinished()) {
                assertThat(api.works(old.secret()) || rotation.reverse())
                        .as("the old token is back after %s with %s", events, fault)
                        .isTrue();
                assertThat(rotation.isExposed()).isFalse();
                assertThat(clients)
                        .extracting(client -> Secret.of(client.secret().get()))
                        .as("the journal has every secret that is held")
                        .isSubsetOf(
                                rotation.old().secret(), rotation.successor().secret());
            }
        }
        return rotation;
    }

    /** Mends by hand only after damage, so that Keyturn has to notice each missed holder itself. */
    private Rotation answer(Rotation rotation) {
        Pause pause = rotation.pause();
        if (!rotation.reverse() && ((pause != null && pause.needsRollback()) || random.nextInt(5) == 0)) {
            return drive(engine -> engine.rollback(rotation.id(), Resumption.AS_IT_IS, ProgressListener.NONE, stop));
        }
        if (pause != null && pause.needsHolder()) {
            String secret = rotation.token(rotation.incoming()).secret().reveal();
            clients.stream()
                    .filter(client -> client.byHand() != null)
                    .forEach(client -> client.byHand().accept(secret));
        }
        return drive(engine -> engine.resume(rotation.id(), Resumption.AS_IT_IS, ProgressListener.NONE, stop));
    }

    private void wire() {
        // A log that stays quiet is waited for in real time, as is a server that does not answer.
        admin.pace = new Timeouts(
                Duration.ofMillis(800),
                Duration.ofMillis(fault == Fault.OTHER_DEAD_CLIENT ? 3000 : 800),
                fault == Fault.QUIET_LOG ? Duration.ofMillis(1500) : Admin.QUICK.proof(),
                fault == Fault.NETWORK_CUT ? Duration.ZERO : Admin.QUICK.patience(),
                Admin.QUICK.command());
        admin.ticker = new SkippingTicker(this::aSecondPasses);
        admin.writes = Crash.watching(this::atWrite);
        simulation.cluster.inject(this::onTheNetwork);
    }

    private void atWrite(String moment) {
        if (moment.startsWith("after DELETE /v1/acl/token")) {
            sinceDeletion.set(0);
            if (faultSecond == 0) {
                strike();
            }
        }
        boolean onTrial = sinceDeletion.get() >= 0;
        if (fault == Fault.KILL && writesUntilFault.decrementAndGet() == 0 && armed.get()) {
            throw new Crash(moment);
        }
        if (fault == Fault.ERROR && onTrial && moment.contains("txn") && armed.getAndSet(false)) {
            throw new OutOfMemoryError("in a test");
        }
        if (fault == Fault.LOST_REPLY
                && moment.matches("before (PUT|DELETE) /v1/(acl|query|txn).*")
                && writesUntilFault.decrementAndGet() % 3 == 0) {
            loseReply.set(true);
        }
    }

    private void aSecondPasses() {
        int second = sinceDeletion.incrementAndGet();
        if (second == faultSecond) {
            strike();
        }
        cutFor.decrementAndGet();
        simulation.cluster.syncAll();
        if (fault == Fault.OTHER_DEAD_CLIENT) {
            simulation.at("c2").as(key).call("GET", "kv/other", null);
        }
        for (Client client : clients) {
            if (second > 0 && client.period() > 0 && second % client.period() == 0) {
                simulation
                        .at("c1")
                        .as(client.secret().get())
                        .call("GET", "kv/" + client.name().replace(' ', '-'), null);
            }
        }
    }

    private void strike() {
        if (!armed.get()) {
            return;
        }
        switch (fault) {
            case QUIET_LOG -> simulation.cluster.injectIntoLogs((line, age) -> "");
            case NETWORK_CUT -> cutFor.set(3 + random.nextInt(20));
            case CLOCK_JUMP -> admin.clock.advance(Duration.ofHours(3));
            case STOP -> stop.cancel();
            case NEW_TOKEN_DELETED ->
                api.delete("acl/token/" + api.accessorsDescribed(key).get(0));
            case HOLDER_REVERTED -> api.put("kv/" + key, "token = " + old.secret());
            default -> {}
        }
    }

    private SimulatedCall.Reply onTheNetwork(SimulatedCall call, Function<SimulatedCall, SimulatedCall.Reply> server) {
        boolean keyturns = call.token().equals(own.secret()) || call.query().containsKey("keyturn-probe");
        if (keyturns && cutFor.get() > 0) {
            return new SimulatedCall.Reply(502, "the network is cut");
        }
        SimulatedCall.Reply reply = server.apply(call);
        if (keyturns && !call.method().equals("GET") && loseReply.getAndSet(false)) {
            throw new IllegalStateException("the reply is lost");
        }
        // An agent syncs soon after its token has been set, and the test does not wait for that.
        if (call.path().startsWith("agent/token")) {
            syncDue.set(true);
        } else if (call.path().startsWith("catalog/node/") && syncDue.getAndSet(false)) {
            simulation.cluster.syncAll();
        }
        return call.path().equals("agent/self")
                ? new SimulatedCall.Reply(
                        reply.status(),
                        reply.body().replaceFirst("(?<=\"MaxQueryTime\":\")\\w+", LONGEST_QUERY_SECONDS + "s"))
                : reply;
    }
}
