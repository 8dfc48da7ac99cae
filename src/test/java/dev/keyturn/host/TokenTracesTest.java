package dev.keyturn.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.InputLimit;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Machines;
import dev.keyturn.lab.Shell;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The search script, on folders and processes of the test's own. */
class TokenTracesTest {
    private static final String SECRET = "5f3c0e1a-77aa-4b0c-9d21-0123456789ab";

    @RegisterExtension
    final Admin admin = new Admin();

    private final TokenTraces.Salt salt = TokenTraces.Salt.random();
    private Machines machines;

    @BeforeEach
    void build() {
        machines = new Machines(admin, "n");
    }

    @AfterEach
    void stop() {
        machines.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nomad.hcl      | consul {~  token = "@"~}                                           | true
            nomad.hcl      | consul {~}~vault {~  token = "@"~}                                 | false
            nomad.json     | {"vault":{"address":"x"},"consul":{"address":"y","token":"@"}}     | true
            nomad.hcl      | acl { replication_token = "@" }                                    | false
            vault.hcl      | storage "consul" {~  path = "vault/"~  token = "@"~}               | true
            vault.hcl      | storage "consul" {~}~seal "transit" {~  token = "@"~}              | false
            patroni.yml    | consul:~  host: localhost~  token: @                               | true
            prometheus.yml | - consul_sd_configs:~  - server: x~    token: '@'                  | true
            traefik.toml   | [providers.consulCatalog.endpoint]~token = "@"                     | true
            traefik.toml   | [providers.consulCatalog]~[providers.nomad.endpoint]~token = "@"   | false
            env            | export CONSUL_HTTP_TOKEN=@                                         | true
            env            | NOMAD_TOKEN=@                                                      | false
            env            | `# CONSUL_HTTP_TOKEN=@`                                            | false
            a.service      | Environment="A=1" "CONSUL_HTTP_TOKEN=@"                            | true
            script         | curl -H 'X-Consul-Token: @' x                                      | true
            consul.token   | @                                                                  | true
            id             | abc@def                                                            | false
            """)
    void aSecretIsTracedHoweverItIsSavedAndCountsAsConsulsOnlyWhereTheFileSaysSo(
            String name, String text, boolean setting) {
        String content = text.replace("~", "\n").replace("@", SECRET);
        Map<String, byte[]> savings = Map.of(
                "plain",
                content.getBytes(UTF_8),
                "windows",
                ("\ufeff" + content.replace("\n", "\r\n") + "\r\n").getBytes(UTF_8),
                "wide",
                ("\ufeff" + content + "\n").getBytes(StandardCharsets.UTF_16LE));
        savings.forEach((folder, bytes) ->
                Io.get(() -> Files.write(machines.write("n", "opt/" + folder + "/" + name, ""), bytes)));

        assertThat(search("opt").files()).hasSize(3).allSatisfy(file -> {
            assertThat(file.hashes()).containsExactly(hash(SECRET));
            assertThat(file.settings().isEmpty()).as(file.path()).isNotEqualTo(setting);
        });
    }

    @Test
    void aUuidIsFoundAmongAnyOtherBytes() {
        Random random = new Random(16);
        Map<String, String> planted = new HashMap<>();
        for (int i = 0; i < 60; i++) {
            String secret = new UUID(random.nextLong(), random.nextLong()).toString();
            Supplier<String> noise = () -> random.ints(random.nextInt(200), 1, 256)
                    .mapToObj(Character::toString)
                    .collect(joining());
            Path file = machines.write("n", "opt/file " + i + ": '*'", "");
            Io.get(() -> Files.writeString(file, noise.get() + secret + noise.get(), ISO_8859_1));
            planted.put(file.toString(), hash(secret));
        }

        assertThat(search("opt").files())
                .hasSize(60)
                .allSatisfy(file -> assertThat(file.hashes()).contains(planted.get(file.path())));
    }

    @Test
    void soIsOneInBase64AndAWordThatIsConsulsToken() {
        machines.write(
                "n",
                "opt/secret.yaml",
                "data:\n  token: " + Base64.getEncoder().encodeToString((SECRET + "\n").getBytes(UTF_8)) + "\n");
        machines.write("n", "opt/word", "CONSUL_HTTP_TOKEN=root\n");
        machines.write("n", "opt/other", "VAULT_TOKEN=root\n");

        List<TokenTraces.TracedFile> files = search("opt").files();

        assertThat(files)
                .extracting(file -> Path.of(file.path()).getFileName().toString())
                .containsExactly("secret.yaml", "word");
        assertThat(files.get(0).hashes()).containsAnyElementsOf(salt.hashesOf(Secret.of(SECRET)));
        assertThat(files.get(1).hashes()).containsExactly(hash("root"));
    }

    @Test
    void aProcessHasItsUnitAndTheFilesThatItWasStartedWithAndNothingElseLeavesTheNode() {
        Path config = machines.write("n", "srv/app.yml", "token: " + SECRET + "\npassword: hunter2hunter2\n");
        Path variables =
                machines.write("n", "srv/variables", "CONSUL_HTTP_TOKEN=" + SECRET + "\nPASSWORD=hunter2hunter2\n");
        machines.startUnit("n", "reader", "ExecStart=" + machines.idler("reader") + " " + config + " /hunter2hunter2");
        machines.startUnit("n", "web@1", "EnvironmentFile=-" + variables, "ExecStart=" + machines.idler("web"));
        machines.startBare("n", Map.of(), "tail", "-f", "/dev/null", "--", "-consul-token", SECRET);
        // The shell of the search writes down all that it is told and all that it says.
        Path spy = machines.write(
                "bin",
                "sh",
                "#!/bin/sh\ntee " + admin.path("told") + " | /bin/sh \"$@\" | tee " + admin.path("said") + "\n");
        assertThat(spy.toFile().setExecutable(true)).isTrue();
        Path ssh = machines.write(
                "bin", "ssh", "#!/bin/sh\nfor last; do :; done\ncase $last in sh*) eval \"$last\" ;; esac\n");
        assertThat(ssh.toFile().setExecutable(true)).isTrue();

        TokenTraces traces = search(new HostLogin("node", false));

        assertThat(traces.processes())
                .extracting(each -> each.program() + " " + each.unit() + " "
                        + each.arguments().size() + each.environment().size()
                        + each.settings().size() + " " + each.files())
                .containsExactlyInAnyOrder("reader reader 000 [" + config + "]", "web web@1 011 []", "tail  101 []");
        assertThat(traces.files())
                .extracting(TokenTraces.TracedFile::path)
                .containsExactly(config.toString(), variables.toString());
        assertThat(Io.read(admin.path("said")))
                .contains(hash(SECRET))
                .doesNotContain(SECRET, "hunter2", SECRET.substring(0, 8));
        assertThat(Io.read(admin.path("told"))).contains(salt.text()).doesNotContain(SECRET, hash(SECRET));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0::/system.slice/nomad.service                                        | nomad
            0::/system.slice/system-patroni.slice/patroni@main.service            | patroni@main
            0::/system.slice/nomad.service/tasks                                  | nomad
            4:cpu:/~1:name=systemd:/system.slice/vault.service                    | vault
            0::/system.slice/docker-1f.scope                                      |
            0::/user.slice/user-1000.slice/user@1000.service/app.slice/a.service  |
            0::/system.slice/ssh.service                                          |
            0::/                                                                  |
            """)
    void onlyAServiceOfItsOwnIsAProcessesUnit(String groups, String unit) {
        Process process = machines.startBare("n", Map.of(), "tail", "-f", "/dev/null");
        machines.write("n", "proc/" + process.pid() + "/cgroup", groups.replace("~", "\n") + "\n");

        assertThat(search().processes())
                .extracting(TokenTraces.TracedProcess::unit)
                .containsExactly(requireNonNullElse(unit, ""));
    }

    @Test
    void whatIsPastALimitIsNamedAndNoLinkOrPipeHoldsTheSearchUp() {
        machines.write("n", "opt/large", "x".repeat(InputLimit.HOLDER.bytes() + 1));
        machines.write("n", "opt/line\nbreak", SECRET);
        machines.write(
                "n",
                "zoo/ids",
                Stream.generate(() -> UUID.randomUUID().toString()).limit(2100).collect(joining(",")));
        machines.write("n", "opt/found", SECRET);
        new Shell(machines.path("n", "opt")).run("mkfifo pipe; ln -s . loop; ln -s nowhere dangling");

        TokenTraces traces = search("opt", "zoo", "absent");

        assertThat(traces.unreadable())
                .extracting(NotChecked::message)
                .containsExactlyInAnyOrder(
                        "larger than 4 MiB",
                        "its name has a control character",
                        "too many values there and before it look like tokens");
        assertThat(traces.missing())
                .containsExactly(machines.path("n", "absent").toString());
        assertThat(traces.files().get(0).hashes()).containsExactly(hash(SECRET));
    }

    private String hash(String secret) {
        return salt.hashesOf(Secret.of(secret)).get(0);
    }

    private TokenTraces search(String... places) {
        return search(new HostLogin(null, false), places);
    }

    private TokenTraces search(HostLogin login, String... places) {
        try (Hosts hosts = new Hosts(admin.environment, Duration.ofSeconds(30), null, WriteObserver.logging())) {
            return TokenTraces.search(
                    hosts.open(login, machines.path("n", "").toString()),
                    salt,
                    Stream.of(places)
                            .map(place -> machines.path("n", place).toString())
                            .toList());
        }
    }
}
