package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Real secure nodes on loopback, with every kind of reporting off. Node n1 has the folder "a", and the others follow. */
public final class RealCockroach implements AutoCloseable {
    public final Path folder =
            Io.get(() -> Files.createTempDirectory("keyturn-cockroach").toRealPath());

    private final Path program = Programs.get("cockroach", "go-cockroach=19.2.7");
    private final Map<String, int[]> ports = new LinkedHashMap<>();
    private final Map<String, Process> processes = new ConcurrentHashMap<>();
    private final Thread cleanup = new Thread(this::stopAll);

    public RealCockroach(String... nodes) {
        EveryTest.requireServersAllowed();
        Runtime.getRuntime().addShutdownHook(cleanup);
        KnownSecrets.SERVER_FOLDERS.add(folder);
        run("cert", "create-ca", "--certs-dir=client", "--ca-key=ca.key");
        run("cert", "create-client", "root", "--certs-dir=client", "--ca-key=ca.key");
        for (String node : nodes) {
            add(node);
            Io.get(() -> Files.copy(
                    folder.resolve("client/ca.crt"),
                    Files.createDirectory(folder.resolve(node)).resolve("ca.crt")));
            issue(node, "ca.key");
            start(node, "start", "--certs-dir=" + node, "--listen-addr=" + sql(node), "--join=" + sql(nodes[0]));
            if (node.equals(nodes[0])) {
                run("init", "--certs-dir=client", "--host=" + sql(node));
            }
            // One at a time, so that the IDs follow the order.
            awaitMember(node);
        }
        if (nodes.length > 0) {
            execute("SET CLUSTER SETTING diagnostics.reporting.enabled = false");
            execute("SET CLUSTER SETTING diagnostics.reporting.send_crash_reports = false");
        }
    }

    /** Reserves its ports. */
    public String add(String node) {
        ports.put(node, new int[] {Ports.next(), Ports.next()});
        return sql(node);
    }

    /** Starts a node by the command that Keyturn printed, with a store and an HTTP port of its own. */
    public void startBy(String node, String printed, String... more) {
        assertThat(printed).startsWith("cockroach ");
        start(
                node,
                Stream.concat(Stream.of(printed.split(" ", -1)).skip(1), Stream.of(more))
                        .toArray(String[]::new));
    }

    /** Starts a node that was killed, and waits only until it serves HTTPS. */
    public void restart(String node) {
        start(
                node,
                "start",
                "--certs-dir=" + node,
                "--listen-addr=" + sql(node),
                "--join=" + ports.keySet().stream().map(this::sql).collect(joining(",")));
        await().atMost(Duration.ofSeconds(60))
                .ignoreExceptionsMatching(failure -> true)
                .until(() -> Tls.at(http(node)).leaf() != null);
    }

    /** Gives a node's certificate another end. */
    public void redate(String node, int days) {
        new Openssl(folder).redate(node + "/node.crt", node + "/node.key", "client/ca.crt", "ca.key", days);
    }
    /** Waits until the cluster has given it an ID, and returns that. */
    public String awaitMember(String node) {
        return await().atMost(Duration.ofSeconds(90))
                .until(
                        () -> Pattern.compile("nodeID: +(\\d+)").matcher(Io.read(folder.resolve(node + ".log"))),
                        Matcher::find)
                .group(1);
    }

    private void start(String node, String... arguments) {
        ProcessBuilder builder =
                command(arguments).redirectOutput(folder.resolve(node + ".log").toFile());
        builder.command()
                .addAll(List.of(
                        "--store=" + node + "-store",
                        "--http-addr=" + http(node),
                        "--cache=32MiB",
                        "--max-sql-memory=64MiB"));
        processes.put(node, SearchRoot.start(builder));
    }

    public String sql(String node) {
        return "127.0.0.1:" + ports.get(node)[0];
    }

    public String http(String node) {
        return "127.0.0.1:" + ports.get(node)[1];
    }

    public String file(String name) {
        return folder.resolve(name).toString();
    }

    public void issue(String node, String caKey, String... more) {
        run(Stream.concat(
                        Stream.of(
                                "cert",
                                "create-node",
                                "127.0.0.1",
                                "localhost",
                                "--overwrite",
                                "--certs-dir=" + node,
                                "--ca-key=" + caKey),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    public String execute(String statement) {
        return run(
                "sql",
                "--certs-dir=client",
                "--host=" + sql(ports.keySet().iterator().next()),
                "--format=csv",
                "-e",
                statement);
    }

    /** The line that an administrator would save. */
    public String cookie() {
        return run(
                "auth-session",
                "login",
                "root",
                "--only-cookie",
                "--certs-dir=client",
                "--host=" + sql(ports.keySet().iterator().next()));
    }

    public void reload(String node) {
        assertThat(Io.get(() -> new ProcessBuilder(
                                "sh", "-c", "kill -HUP " + processes.get(node).pid())
                        .start()
                        .waitFor()))
                .isZero();
    }

    public void kill(String node) {
        processes.remove(node).destroyForcibly().onExit().join();
    }

    public String run(String... arguments) {
        return Io.get(() -> {
            Process process = command(arguments).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
            return output;
        });
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(cleanup);
        stopAll();
    }

    private ProcessBuilder command(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                        .toArray(String[]::new))
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment()
                .putAll(Map.of(
                        "COCKROACH_SKIP_ENABLING_DIAGNOSTIC_REPORTING",
                        "true",
                        "COCKROACH_CRASH_REPORTS",
                        "",
                        "COCKROACH_UPDATE_CHECK_URL",
                        "",
                        "COCKROACH_USAGE_REPORT_URL",
                        ""));
        return builder;
    }

    private void stopAll() {
        List.copyOf(processes.keySet()).forEach(this::kill);
        KnownSecrets.SERVER_FOLDERS.remove(folder);
        Io.deleteTree(folder);
    }
}
