package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.Main;
import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.LogFile;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Ticker;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cli.CommandRunner;
import dev.keyturn.cli.common.ShutdownSignal;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cli.common.WindowLauncher;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.store.file.StateFolder;
import dev.keyturn.store.file.WorkFactor;
import dev.keyturn.token.journal.Timeouts;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.logging.LogManager;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An administrator's workstation for one test: a state folder, and Keyturn's commands run in this process. */
public final class Admin implements BeforeEachCallback, AfterEachCallback {
    public static final Secret PASSPHRASE = Secret.of("correct horse battery staple");
    public static final WorkFactor CHEAP = new WorkFactor(64, 1, 1);
    public static final Timeouts QUICK = new Timeouts(
            Duration.ofMillis(200),
            Duration.ofSeconds(1),
            Duration.ofSeconds(12),
            Duration.ofSeconds(30),
            Duration.ofSeconds(20));

    public final MovableClock clock = new MovableClock();
    public final Map<String, String> environment = new HashMap<>();
    public WriteObserver writes = WriteObserver.logging();
    public List<Procedure<?, ?>> procedures = List.of();
    public Timeouts pace = QUICK;
    public Ticker ticker = Ticker.SYSTEM;
    public Terminal.Prompt prompt;
    public String input = "";
    private final StringBuilder transcript = new StringBuilder();
    private final KnownSecrets secrets = new KnownSecrets();
    private final List<Running> background = new CopyOnWriteArrayList<>();
    private final Map<Process, String> spawned = new ConcurrentHashMap<>();
    private Path folder;

    public record Result(int status, String out, String err) {
        /** Fails unless standard output is exactly one JSON object. */
        public JsonNode json() {
            JsonNode json = Io.get(() -> RawConsul.JSON
                    .reader()
                    .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(out));
            assertThat(json.isObject()).as(toString()).isTrue();
            return json;
        }

        public Result exits(int expected) {
            assertThat(status).as(toString()).isEqualTo(expected);
            return this;
        }

        /** The code of the error with which it must have failed. */
        public String refusal() {
            return exits(1).json().at("/error/code").asText();
        }

        public String text(String key) {
            return json().path(key).asText();
        }

        public List<String> blockers() {
            return json().path("blockers").findValuesAsText("code");
        }

        /** Each holder with its result, as "agent@c1 proven". */
        public List<String> holders() {
            return json().path("holders")
                    .valueStream()
                    .map(each -> each.path("holder").asText() + " "
                            + each.path("result").asText())
                    .toList();
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        folder = Io.get(() -> Files.createTempDirectory("keyturn-admin").toRealPath());
        environment.put("KEYTURN_HOME", folder.resolve("state").toString());
        environment.put(
                "KEYTURN_PASSPHRASE_FILE",
                file("passphrase", PASSPHRASE.reveal() + "\n").toString());
        environment.putAll(SearchRoot.environment());
        secrets.add(PASSPHRASE.reveal());
        LogFile.install(state());
    }

    /** Every test ends by checking that no secret it met is in the state folder's bytes, the log or any output. */
    @Override
    public void afterEach(ExtensionContext context) {
        background.forEach(Running::stop);
        spawned.keySet().forEach(Process::destroyForcibly);
        LogManager.getLogManager().reset();
        try {
            assertNothingLeaked();
        } finally {
            Io.deleteTree(folder);
        }
    }

    public void assertNothingLeaked() {
        learnSecrets();
        secrets.assertNotIn(transcript.toString(), "the commands' output");
        if (Files.exists(state().path())) {
            Io.filesUnder(state().path())
                    .forEach(file ->
                            secrets.assertNotIn(new String(InputFiles.read(file), ISO_8859_1), file.toString()));
        }
    }

    /** The quick pace, for a test that waits out the time which an agent has to sync. */
    public static Timeouts withProof(Duration proof) {
        return new Timeouts(QUICK.drain(), QUICK.listening(), proof, QUICK.patience(), QUICK.command());
    }

    public StateFolder state() {
        return StateFolder.locate(environment);
    }

    public Path path(String name) {
        return folder.resolve(name);
    }

    public Path file(String name, String content) {
        return Io.write(path(name), content);
    }

    public Wiring wiring() {
        return new Wiring(
                Map.copyOf(environment),
                state(),
                clock,
                ticker,
                Duration.ofSeconds(10),
                pace,
                CHEAP,
                Crash.fatal(writes),
                procedures);
    }

    public Workspace workspace() {
        return Workspace.open(wiring(), PASSPHRASE);
    }

    public Preferences preferences() {
        return Preferences.open(state(), PASSPHRASE, CHEAP, WriteObserver.logging());
    }
    /** Saves the cluster as "lab", with a management token of its own. */
    public RawConsul.Token connect(RealConsul consul, String... nodes) {
        RawConsul.Token own = consul.admin().managementToken("Keyturn " + folder.getFileName());
        connectWith(own.secret(), consul, nodes);
        return own;
    }

    public void connectWith(String secret, RealConsul consul, String... nodes) {
        String urls = (nodes.length == 0 ? Stream.of("s1") : Stream.of(nodes))
                .map(consul::url)
                .collect(joining(","));
        run(
                        "cluster",
                        "add",
                        "lab",
                        "--consul",
                        urls,
                        "--ca-file",
                        consul.caFile().toString(),
                        "--token-file",
                        file("own.token", secret).toString())
                .exits(0);
    }

    public Result run(String... arguments) {
        return new Running(arguments).execute();
    }

    /** Runs a command on a thread of its own. It is stopped with the test. */
    public Running start(String... arguments) {
        Running running = new Running(arguments);
        background.add(running);
        running.result.completeAsync(running::execute, work -> new Thread(work).start());
        return running;
    }

    /** Starts the listener, and waits until it listens. */
    public Running serve(String address, String... more) {
        return start(Stream.concat(Stream.of("serve", "--listen", address), Stream.of(more))
                        .toArray(String[]::new))
                .said("Listening on");
    }

    /** A command in this process. */
    public final class Running {
        private final ByteArrayOutputStream out = new ByteArrayOutputStream();
        private final ByteArrayOutputStream err = new ByteArrayOutputStream();
        private final ShutdownSignal interruption = new ShutdownSignal();
        private final CompletableFuture<Result> result = new CompletableFuture<>();
        private final String[] arguments;
        private final CommandRunner cli;

        private Running(String[] arguments) {
            this.arguments = arguments;
            this.cli = new CommandRunner(
                    wiring(),
                    new Terminal(new ByteArrayInputStream(input.getBytes(UTF_8)), out, err, prompt),
                    interruption,
                    new NoDisplay());
        }

        public Running said(String text) {
            await().atMost(Duration.ofSeconds(30))
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(20))
                    .untilAsserted(() -> assertThat(err.toString(UTF_8)).contains(text));
            return this;
        }

        public boolean isRunning() {
            return !result.isDone();
        }

        public Result end() {
            return Io.get(() -> result.get(90, TimeUnit.SECONDS));
        }

        /** As a signal would. */
        public Result stop() {
            interruption.stopAndWait();
            return end();
        }

        private Result execute() {
            secrets.learnFrom(arguments);
            int status = cli.run(arguments);
            return heard(new Result(status, out.toString(UTF_8), err.toString(UTF_8)));
        }
    }

    /** Makes a join token with these further arguments, and returns its ID. The token is in the file of that name. */
    public String joinToken(String address, String... more) {
        Path file = path("token-" + UUID.randomUUID().toString().substring(0, 8));
        String id = run(Stream.concat(
                                Stream.of(
                                        "join-token",
                                        "create",
                                        "--json",
                                        "--address",
                                        address,
                                        "--out",
                                        file.toString()),
                                Stream.of(more))
                        .toArray(String[]::new))
                .exits(0)
                .text("id");
        neverLeak(Io.read(Io.get(() -> Files.move(file, path(id)))));
        return id;
    }

    /** The arguments that join into a folder of that name. */
    public String[] join(String tokenFile, String folder, String... more) {
        return Stream.concat(
                        Stream.of(
                                "join",
                                "--json",
                                "--token-file",
                                path(tokenFile).toString(),
                                "--dir",
                                path(folder).toString()),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    /** Rotates without a trial, unless the further arguments ask for one. */
    public Result rotate(String token, String... more) {
        Stream<String> trial = List.of(more).contains("--trial") ? Stream.of() : Stream.of("--trial", "0s");
        return run(Stream.of(Stream.of("token", "rotate", token, "--yes", "--json"), trial, Stream.of(more))
                .flatMap(each -> each)
                .toArray(String[]::new));
    }

    /** Rotates with every default. */
    public Result rotateByDefault(String token, String... more) {
        return quietly(Stream.concat(Stream.of("token", "rotate", token), Stream.of(more))
                .toArray(String[]::new));
    }

    /** Any command, with --yes and --json. */
    public Result quietly(String... arguments) {
        return run(Stream.concat(Stream.of(arguments), Stream.of("--yes", "--json"))
                .toArray(String[]::new));
    }

    /** Runs the work as a colleague would: with preferences of their own, on the same clusters. */
    public <T> T asColleague(Supplier<T> work) {
        String home =
                environment.put("KEYTURN_HOME", folder.resolve("colleague").toString());
        try {
            return work.get();
        } finally {
            environment.put("KEYTURN_HOME", home);
        }
    }

    public Result rotation(String verb, String id, String... more) {
        return run(Stream.concat(Stream.of("rotation", verb, id, "--yes", "--json"), Stream.of(more))
                .toArray(String[]::new));
    }

    /** Starts the real program, with its output in the files out and err. */
    public Process spawn(String... arguments) {
        return spawnAs("", "022", arguments);
    }

    /** The same under a umask, with the name before those of its two files. */
    public Process spawnAs(String name, String umask, String... arguments) {
        return spawn(Io.java(Main.class, arguments), name, umask);
    }

    /** Starts the earlier release on the same preferences. */
    public Process spawnEarlier(String... arguments) {
        ProcessBuilder builder = Io.java(Main.class, arguments);
        builder.command().set(builder.command().indexOf("-cp") + 1, EarlierRelease.classPath());
        return spawn(builder, "earlier-", "022");
    }

    private Process spawn(ProcessBuilder builder, String name, String umask) {
        builder.redirectOutput(path(name + "out").toFile())
                .redirectError(path(name + "err").toFile());
        builder.command().addAll(0, List.of("sh", "-c", "umask " + umask + "; exec \"$@\"", "sh"));
        builder.environment().keySet().removeAll(Set.of("DISPLAY", "WAYLAND_DISPLAY"));
        builder.environment().putAll(environment);
        Process process = Io.get(builder::start);
        spawned.put(process, name);
        return process;
    }

    public Result finish(Process process) {
        boolean ended = Io.get(() -> process.waitFor(90, TimeUnit.SECONDS));
        process.destroyForcibly();
        assertThat(ended).as("the process ended").isTrue();
        return heard(new Result(
                process.exitValue(),
                Io.read(path(spawned.get(process) + "out")),
                Io.read(path(spawned.get(process) + "err"))));
    }

    /** Puts a systemctl on the PATH that restarts the {@link Monitor} whose folder is named after the node, and logs the node in "restarts". */
    public void standInForSystemctl() {
        Path script = Io.get(() -> Files.createDirectories(path("bin"))).resolve("systemctl");
        Io.write(script, """
            #!/bin/sh -e
            [ "$1" != show ] || exec printf 'LoadState=loaded\\nActiveState=active\\nNeedDaemonReload=no\\n'
                [ "$*" = "restart consul-esm.service" ]
            cd '%s'
            echo "$KEYTURN_NODE" >> restarts
            rm "$KEYTURN_NODE/running"
            until [ -e "$KEYTURN_NODE/running" ]; do sleep 0.05; done
            """.formatted(folder));
        assertThat(script.toFile().setExecutable(true)).isTrue();
        environment.put("PATH", script.getParent() + File.pathSeparator + System.getenv("PATH"));
    }

    public void neverLeak(String secret) {
        secrets.add(secret);
    }

    /** Leaves a secret out of the search, where the test has asked a command to print it. */
    public synchronized void revealed(String secret) {
        String rest = transcript.toString().replace(secret.strip(), "");
        transcript.setLength(0);
        transcript.append(rest);
    }

    private synchronized Result heard(Result result) {
        transcript.append(result.out()).append(result.err());
        learnSecrets();
        return result;
    }

    /** A later command may replace or erase what exists at this moment. */
    private void learnSecrets() {
        secrets.learnFromFiles(folder);
        try {
            if (state().hasPreferences()) {
                secrets.learnFrom(preferences());
            }
        } catch (PreferencesException ignored) {
            // The test has damaged them, or changed their passphrase.
        }
    }

    private static final class NoDisplay implements WindowLauncher {
        @Override
        public boolean open(Wiring wiring, Cancellation stop) {
            return false;
        }

        @Override
        public boolean openDemo(Workspace workspace, Secret passphrase, Cancellation stop) {
            return false;
        }
    }

    /** Imports the cluster's CA with its key. */
    public void importCa(RealConsul consul) {
        String key = consul.file("consul-agent-ca-key.pem").toString();
        run("ca", "import", "--cert", consul.caFile().toString(), "--key", key).exits(0);
    }
}
