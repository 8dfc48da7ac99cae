package dev.keyturn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.cli.common.ShutdownSignal;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.Shell;
import dev.keyturn.lab.Simulation;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every way of handing Keyturn a file, with 200 MiB and with no end, in a real JVM that has a heap of 256 MiB. */
class OversizedInputTest {
    /** In each command, @ stands for the input. A word in capitals before it is a variable. */
    private static final String FILES = """
            KEYTURN_PASSPHRASE_FILE=@ cluster list
            CONSUL_HTTP_TOKEN_FILE=@ cluster add x --consul ADDRESS --from-env
            CONSUL_CACERT=@ cluster add x --consul ADDRESS --from-env --token-file small
            CONSUL_CLIENT_CERT=@ cluster add x --consul ADDRESS --from-env --token-file small
            cluster add x --consul ADDRESS --token-command cat<@
            cert watch ca.pem --trust @
            renew --dir node --service web --consul ADDRESS --ca-file ca.pem --token-file @
            renew --dir node --service web --consul ADDRESS --ca-file @ --token-file small
            renew --dir node --service web --consul ADDRESS --ca-file ca.pem --token-file small --client-cert @ --client-key ca-key.pem
            """;

    private static final String FILES_OR_STANDARD_INPUT = """
            cluster list --passphrase-file @
            preferences passphrase --new-passphrase-file @
            cluster add x --consul ADDRESS --token-file @
            cluster add x --consul ADDRESS --token-file small --agent-token-file @
            cluster add x --consul ADDRESS --token-file small --ca-file @
            cluster add x --consul ADDRESS --token-file small --client-cert @
            cluster add x --consul ADDRESS --token-file small --client-cert ca.pem --client-key @
            cluster add x --consul ADDRESS --token-file small --client-cert ca.pem --key-password-file @
            cluster add x --cockroach ADDRESS --ca-file ca.pem --cookie-file @
            cluster add x --cockroach ADDRESS --ca-file ca.pem --user root --password-file @
            cluster import @
            cluster import small --password-file @
            cluster export --out export --password-file @
            token revoke --secret-file @ --yes
            cert inspect @
            cert inspect --targets-file @
            cert inspect ca.pem --trust @
            cert inspect ca.pem --password-file @
            cert watch @
            ca import --cert @ --key ca-key.pem
            ca import --cert ca.pem --key @
            ca import --cert ca.pem --key ca-key.pem --password-file @
            ca backup --out backup --password-file @
            join --dir node --token-file @
            init --dir node --listen SPARE --peers SPARE,ADDRESS --init-token-file @
            init --dir node --single-node --host a --ca-cert @ --ca-key ca-key.pem
            init --dir node --single-node --host a --ca-cert ca.pem --ca-key @
            """;

    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    @Test
    @Exhaustive
    void eachIsRefusedByItsLimitWithinSeconds() {
        simulation.connect(admin);
        new Openssl(admin.path("")).make("ca", "/CN=Root", null, 30, Openssl.CA);
        new Shell(admin.path("")).run("truncate -s 200M huge; echo token >small");
        admin.run(
                        "ca",
                        "import",
                        "--cert",
                        admin.path("ca.pem").toString(),
                        "--key",
                        admin.path("ca-key.pem").toString())
                .exits(0);
        String spare = "127.0.0.1:" + Ports.next();
        List<String> commands = Stream.concat(
                        FILES.lines().flatMap(line -> each(line, "huge", "/dev/zero")),
                        FILES_OR_STANDARD_INPUT.lines().flatMap(line -> each(line, "huge", "/dev/zero", "-")))
                .map(line -> line.replace(
                        "ADDRESS", simulation.cluster.endpoint("s1").authority()))
                .map(line -> line.replace("SPARE", spare))
                .toList();
        ProcessBuilder child = Io.java(SmallHeap.class, commands.toArray(String[]::new))
                .directory(admin.path("").toFile())
                .redirectInput(new File("/dev/zero"))
                .redirectErrorStream(true);
        child.command().add(1, "-Xmx256m");
        child.environment().putAll(admin.environment);

        List<String> outcomes = Io.get(
                        () -> new String(child.start().getInputStream().readAllBytes(), UTF_8))
                .lines()
                .filter(line -> line.contains(" => exit "))
                .toList();

        assertThat(outcomes).hasSameSizeAs(commands);
        assertThat(outcomes)
                .filteredOn(line ->
                        !line.matches(".* => exit [123] in [0-9]s: .* is larger than \\d+ MiB, the limit for .*"))
                .isEmpty();
    }

    private static Stream<String> each(String command, String... inputs) {
        return Stream.of(inputs).map(input -> command.replace("@", input));
    }

    /** Runs each argument as a command line, and prints one line about its end. */
    static final class SmallHeap {
        private SmallHeap() {}

        public static void main(String[] commands) {
            for (String command : commands) {
                List<String> words = List.of(command.split(" ", -1));
                Map<String, String> environment = new HashMap<>(System.getenv());
                if (words.get(0).contains("=")) {
                    environment.put(
                            words.get(0).replaceFirst("=.*", ""), words.get(0).replaceFirst(".*=", ""));
                    words = words.subList(1, words.size());
                }
                OutputStream said = new ByteArrayOutputStream();
                long start = System.nanoTime();
                int status = new CommandRunner(
                                Wiring.standard(environment),
                                new Terminal(System.in, said, said, null),
                                new ShutdownSignal(),
                                null)
                        .run(words.toArray(String[]::new));
                System.out.println(command + " => exit " + status + " in "
                        + Duration.ofNanos(System.nanoTime() - start).toSeconds() + "s: "
                        + said.toString().replace('\n', ' '));
            }
            System.exit(0);
        }
    }
}
