package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A real Vault in development mode on loopback, whose KV at secret/ is of version 2. */
public final class RealVault implements AutoCloseable {
    private final Path program = program();
    private final String address = "127.0.0.1:" + Ports.next();
    private final String token = "root-" + UUID.randomUUID().toString().substring(0, 8);
    private final Process server = Io.get(() -> command(
                    "server",
                    "-dev",
                    "-dev-no-store-token",
                    "-dev-root-token-id=" + token,
                    "-dev-listen-address=" + address)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start());

    public RealVault() {
        EveryTest.requireServersAllowed();
        await().atMost(Duration.ofSeconds(90))
                .until(() -> command("kv", "put", "secret/ready", "a=b")
                                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                                .start()
                                .waitFor()
                        == 0);
    }

    public static Path program() {
        return Programs.get("vault", "vault=2.0.1");
    }

    /** What a workstation needs in order to use it. */
    public Map<String, String> environment() {
        return Map.of(
                "VAULT_ADDR",
                "http://" + address,
                "VAULT_TOKEN",
                token,
                "PATH",
                program.getParent() + File.pathSeparator + System.getenv("PATH"));
    }

    public String run(String... arguments) {
        return Io.get(() -> {
            Process process = command(arguments).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
            return output;
        });
    }

    private ProcessBuilder command(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                        .toList())
                .redirectErrorStream(true);
        builder.environment().putAll(environment());
        return builder;
    }

    @Override
    public void close() {
        server.destroyForcibly().onExit().join();
    }
}
