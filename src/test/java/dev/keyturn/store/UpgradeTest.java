package dev.keyturn.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.EarlierRelease;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The earlier release begins each procedure on a real cluster, and this one takes it over from the migrated journal. */
@RealServers
@Exhaustive
class UpgradeTest {
    private static final List<String> CLIENTS = List.of("c1", "c2");
    private static RealConsul consul;

    @RegisterExtension
    final Admin admin = new Admin();

    /** A holder's or a host's command, which stands still until the test lets it go on. */
    private String gate;

    @BeforeAll
    static void start() {
        EarlierRelease.classPath();
        consul = new RealConsul().server("s1", "bootstrap = true").ready();
        CLIENTS.forEach(name -> consul.client(name, ""));
        consul.joined();
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @BeforeEach
    void connect() {
        Path token = admin.file(
                "own.token", consul.admin().managementToken("Keyturn").secret());
        earlier(
                0,
                "cluster",
                "add",
                "lab",
                "--consul",
                consul.url("s1"),
                "--ca-file",
                consul.caFile().toString(),
                "--token-file",
                token.toString());
        gate = "touch %1$s; until test -e %2$s; do test -e %1$s || exit; sleep 0.1; done"
                .formatted(admin.path("reached"), admin.path("go"));
    }

    @Test
    void theEarlierReleaseSaysNewerFormatAndNeverStartsAfresh() throws IOException {
        assertThat(admin.run("cluster", "list").exits(0).out()).contains("lab");
        List<String> migrated = Sql.dump(admin.state().database());

        assertThat(earlier(1, "cluster", "list")).contains("newer format 2");
        assertThat(earlier(1, "preferences", "restore")).contains("newer format 2");
        Files.delete(admin.state().preferences());
        assertThat(earlier(1, "preferences", "set", "--lock-after", "5m")).contains("the file is missing");

        assertThat(admin.state().preferences()).doesNotExist();
        assertThat(List.of(admin.state().database(), admin.state().spare()))
                .map(Sql::dump)
                .containsOnly(migrated);
    }

    @ParameterizedTest
    @CsvSource({
        "rotation,paused,resume",
        "rotation,paused,rollback",
        "rotation,killed,resume",
        "rotation,killed,rollback",
        "batch,paused,resume",
        "batch,paused,rollback",
        "batch,killed,resume",
        "batch,killed,rollback"
    })
    void aRotationOfTokensGoesOn(String kind, String stop, String verb) {
        RawConsul api = consul.admin();
        String label = UUID.randomUUID() + " ";
        List<String> nodes = kind.equals("batch") ? CLIENTS : List.of("c1");
        Map<String, RawConsul.Token> old = new TreeMap<>();
        List<String> command = new ArrayList<>(List.of("token", "rotate", "--trial", "0s", "--yes"));
        for (String node : nodes) {
            old.put(
                    node,
                    api.token(
                            label + node,
                            "node \"%s\" { policy = \"write\" }\nservice_prefix \"\" { policy = \"read\" }"
                                    .formatted(node)));
            consul.setSlot(node, "agent", old.get(node).secret());
            admin.file(node + ".token", old.get(node).secret());
        }
        command.addAll(
                kind.equals("batch")
                        ? List.of(
                                "--agents",
                                "c1,c2",
                                "--own",
                                "c1=" + old.get("c1").accessor(),
                                "--own",
                                "c2=" + old.get("c2").accessor(),
                                "--to",
                                "file:" + admin.path("{node}.token"))
                        : List.of(
                                old.get("c1").accessor(),
                                "--to",
                                "agent@c1",
                                "--to",
                                "file:" + admin.path("c1.token")));
        command.addAll(List.of("--to", "run:" + (stop.equals("killed") ? gate : "test -e " + admin.path("go"))));
        leaveUnfinished(stop, command.toArray(String[]::new));

        takeOver(verb);

        for (String node : nodes) {
            List<String> left = api.accessorsDescribed(label + node);
            assertThat(left).hasSize(1);
            assertThat(left.contains(old.get(node).accessor())).isEqualTo(verb.equals("rollback"));
            assertThat(List.of(consul.slot(node, "agent"), Io.read(admin.path(node + ".token"))))
                    .containsOnly(api.secretOf(left.get(0)));
        }
        assertThat(api.markers()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"paused,resume", "paused,rollback", "killed,resume", "killed,rollback"})
    void aRenewalGoesOn(String stop, String verb) {
        importCa();
        String wait = stop.equals("killed") ? gate : "test -e " + admin.path("go");
        earlier(0, "host", "add", "s1", "--local", "--reload", wait + " && kill -HUP " + consul.pid("s1"));
        X509Certificate before = served();
        leaveUnfinished(stop, "cert", "renew", "s1", "--yes");

        takeOver(verb);

        assertThat(served().equals(before)).isEqualTo(verb.equals("rollback"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"resume", "rollback"})
    void aRolloverThatWaitsForItsClientsGoesOn(String verb) {
        importCa();
        earlier(0, "host", "add", "*", "--local");
        String trusted = Io.read(consul.caFile());
        X509Certificate before = served();
        leaveUnfinished("paused", "ca", "rotate", "--yes");

        if (verb.equals("resume")) {
            Admin.Result done =
                    admin.rotation("resume", onlyId(), "--confirm", "clients").exits(0);
            assertThat(consul.caFile()).hasContent(done.text("newCaPem"));
            assertThat(served().getIssuerX500Principal()).isNotEqualTo(before.getIssuerX500Principal());
        }
        String id = onlyId();
        for (Admin.Result result = admin.rotation("rollback", id);
                result.status() != 0;
                result = admin.rotation("resume", id, "--confirm", "clients")) {
            assertThat(result.json().at("/pause/code").asText())
                    .as(result.toString())
                    .isEqualTo("clients-go-back");
        }

        assertThat(consul.caFile()).hasContent(trusted);
        assertThat(served().getIssuerX500Principal()).isEqualTo(before.getIssuerX500Principal());
    }

    private void leaveUnfinished(String stop, String... command) {
        if (stop.equals("paused")) {
            earlier(3, command);
        } else {
            Process process = admin.spawnEarlier(command);
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> Files.exists(admin.path("reached")) || !process.isAlive());
            assertThatThrownBy(admin::workspace).hasMessageContaining("an earlier Keyturn is running a rotation");
            process.destroyForcibly().onExit().join();
        }
        admin.file("go", "");
        assertThat(admin.state().database()).doesNotExist();
    }

    private void takeOver(String verb) {
        assertThat(admin.rotation(verb, onlyId()).exits(0).text("state"))
                .isEqualTo(verb.equals("resume") ? "done" : "rolled-back");
    }

    private String onlyId() {
        return admin.run("rotation", "list", "--json")
                .json()
                .at("/rotations/0/id")
                .asText();
    }

    private void importCa() {
        earlier(
                0,
                "ca",
                "import",
                "--cert",
                consul.caFile().toString(),
                "--key",
                consul.file("consul-agent-ca-key.pem").toString());
    }

    private static X509Certificate served() {
        return new Tls(consul.address("s1"), consul.httpsPort, false).leaf();
    }

    /** Returns its standard error. {@link Admin#finish} would migrate the preferences, as it looks for their secrets. */
    private String earlier(int status, String... arguments) {
        int exit = admin.spawnEarlier(arguments).onExit().join().exitValue();
        String err = Io.read(admin.path("earlier-err"));
        assertThat(exit).as(err).isEqualTo(status);
        return err;
    }
}
