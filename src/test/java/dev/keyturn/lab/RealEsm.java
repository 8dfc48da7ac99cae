package dev.keyturn.lab;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A real consul-esm beside one agent, from {@code -Dconsul-esm=PATH}. Removing its file "running" restarts it, as with {@link Monitor}. */
public final class RealEsm implements AutoCloseable {
    public static final String PROPERTY = "consul-esm";

    /** What its README asks for. */
    public static final String RULES = Stream.of(
                    "node_prefix \"\"", "service_prefix \"\"", "session_prefix \"\"", "key_prefix \"consul-esm/\"")
            .map(resource -> resource + " { policy = \"write\" }\n")
            .collect(joining("", "agent_prefix \"\" { policy = \"read\" }\noperator = \"read\"\n", ""));

    private final Path folder;
    private final Repeating supervisor;
    private Process process;

    public RealEsm(RealConsul consul, String node, Path folder, String secret) {
        this.folder = Io.get(() -> Files.createDirectories(folder));
        Io.write(folder.resolve("esm.hcl"), """
                http_addr = "%s"
                ca_file = "%s"
                tls_server_name = "localhost"
                token = "%s"
                disable_coordinate_updates = true
                """.formatted(consul.url(node), consul.caFile(), secret));
        supervisor = new Repeating(Duration.ofMillis(100), this::supervise);
    }

    public String log() {
        return Io.read(folder.resolve("log"));
    }

    private void supervise() {
        if (!Files.exists(folder.resolve("running"))) {
            stop();
            process = SearchRoot.start(new ProcessBuilder(
                            System.getProperty(PROPERTY),
                            "-config-file",
                            folder.resolve("esm.hcl").toString())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(
                            folder.resolve("log").toFile())));
            Io.write(folder.resolve("running"), "");
        }
    }

    private void stop() {
        if (process != null) {
            process.destroy();
            Io.get(() -> process.waitFor(20, TimeUnit.SECONDS));
            process.destroyForcibly();
        }
    }

    @Override
    public void close() {
        supervisor.close();
        stop();
    }
}
