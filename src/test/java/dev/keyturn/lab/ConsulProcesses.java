package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** Consul's processes in one temporary folder, each with its log there. They end with the JVM at the latest. */
final class ConsulProcesses implements AutoCloseable {
    private static final Duration STARTUP = Duration.ofSeconds(90);

    private final Path program = ConsulRelease.program();
    private final Path folder = Io.get(() -> Files.createTempDirectory("keyturn-consul"));
    private final Map<String, Process> running = new ConcurrentHashMap<>();
    private final Map<String, List<String>> commandLines = new ConcurrentHashMap<>();
    private final Thread cleanup = new Thread(this::stopAll);

    ConsulProcesses() {
        EveryTest.requireServersAllowed();
        Runtime.getRuntime().addShutdownHook(cleanup);
        KnownSecrets.SERVER_FOLDERS.add(folder);
    }

    Path file(String name) {
        return folder.resolve(name);
    }

    /** The names of the agents that have been started and not killed. */
    Set<String> names() {
        return running.keySet();
    }

    long pid(String name) {
        return running.get(name).pid();
    }

    void start(String name, String... arguments) {
        commandLines.put(name, List.of(arguments));
        restart(name);
    }

    void restart(String name) {
        running.put(
                name,
                SearchRoot.start(command(commandLines.get(name))
                        .redirectOutput(ProcessBuilder.Redirect.appendTo(
                                file(name + ".log").toFile()))));
    }

    /** About one start in fifty, a client of 1.7.3 panics at once. */
    void restartPanicked() {
        running.forEach((name, process) -> {
            if (!process.isAlive()) {
                restart(name);
            }
        });
    }

    void kill(String name) {
        running.remove(name).destroyForcibly().onExit().join();
    }

    /** Asks the process to end, and waits until it has. */
    void stop(String name) {
        Process process = running.remove(name);
        process.destroy();
        process.onExit().join();
    }

    /** Runs a command that must succeed, and returns its output. */
    String run(String... arguments) {
        return Io.get(() -> {
            Process process = command(List.of(arguments)).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
            return output;
        });
    }

    /** Waits for something that starting agents must reach, and fails with the end of each one's log. */
    void awaitStartup(String what, Callable<Boolean> condition) {
        try {
            await(what)
                    .atMost(STARTUP)
                    .ignoreExceptionsMatching(failure -> true)
                    .until(() -> {
                        restartPanicked();
                        return condition.call();
                    });
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(names().stream().map(this::endOfLog).collect(joining("\n")), e);
        }
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleanup);
        stopAll();
    }

    private String endOfLog(String name) {
        String log = Io.read(file(name + ".log"));
        return name + ": " + log.substring(Math.max(0, log.length() - 3000));
    }

    private ProcessBuilder command(List<String> arguments) {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(program.toString()), arguments.stream())
                        .toList())
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().put("CHECKPOINT_DISABLE", "1");
        return builder;
    }

    private void stopAll() {
        List.copyOf(names()).forEach(this::kill);
        KnownSecrets.SERVER_FOLDERS.remove(folder);
        Io.deleteTree(folder);
    }
}
