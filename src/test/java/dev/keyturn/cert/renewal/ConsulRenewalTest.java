package dev.keyturn.cert.renewal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.NotChecked;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Answers;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Sshd;
import dev.keyturn.lab.Tls;
import dev.keyturn.lab.Tripwire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Renewal from the console, on a real server with two clients, one of which does not keep its tokens. */
@RealServers
class ConsulRenewalTest {
    private static RealConsul consul;

    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Sshd sshd = new Sshd();

    @BeforeAll
    static void start() {
        consul = new RealConsul()
                .server("s1", "bootstrap = true\n" + ConsulRelease.grpcPort(Ports.next()))
                .ready()
                .client("c1", "check { id = \"disk\", name = \"disk\", ttl = \"10m\" }")
                .client("c2", "acl { enable_token_persistence = false }")
                .joined();
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @BeforeEach
    void connect() {
        admin.connect(consul);
        admin.importCa(consul);
    }

    @Test
    void aServerWhoseCertificateHasExpiredIsFoundOverSshAndIsSentNoToken() {
        consul.redate("s1", -1);
        consul.admin().call("PUT", "agent/reload", "");
        admin.environment.putAll(sshd.environment());
        assertThat(admin.quietly("cert", "renew", "s1").exits(3).blockers()).contains("no-host-access");
        admin.run("host", "add", "*", "--ssh", "{node}").exits(0);
        List<String> moments = new CopyOnWriteArrayList<>();
        admin.writes = Crash.watching(moments::add);

        Admin.Result renewed = admin.quietly("cert", "renew", "s1").exits(0);

        assertThat(renewed.err()).contains("RPC, HTTPS, gRPC");
        assertThat(moments).contains("after SIGHUP on s1").noneMatch(moment -> moment.contains("/v1/"));
        assertThat(new Tls(consul.address("s1"), consul.rpcPort, true).leaf())
                .isEqualTo(https("s1").leaf());
        admin.run("cluster", "check").exits(0);
    }

    @Test
    void aKeyThatEveryUserCanReadIsClosedAndItsCopyGoesWithTheLastChanceOfARollback() {
        admin.run("host", "add", "*", "--local").exits(0);
        Openssl shell = new Openssl(consul.file(""));
        shell.sh("chmod 644 s1-key.pem");
        String old = Io.read(consul.file("s1-key.pem"));

        Path kept = consul.file("s1-key.pem.keyturn-"
                + admin.quietly("cert", "renew", "s1").exits(0).text("id"));

        assertThat(kept).hasContent(old);
        assertThat(List.of(Io.mode(kept), Io.mode(consul.file("s1-key.pem")))).containsOnly("rw-------");

        shell.sh("chmod 640 s1-key.pem");
        String later = admin.quietly("cert", "renew", "s1").exits(0).text("id");
        assertThat(Io.mode(consul.file("s1-key.pem"))).isEqualTo("rw-r-----");
        assertThat(consul.file("s1-key.pem.keyturn-" + later)).exists();
        admin.rotation("forget", later).exits(0);
        assertThat(consul.file("s1-key.pem.keyturn-" + later)).doesNotExist();

        admin.clock.advance(Duration.ofDays(6));
        assertThat(admin.workspace().renewals().deleteOldKeys("lab")).isEmpty();
        assertThat(kept).exists();
        admin.clock.advance(Duration.ofDays(2));
        admin.quietly("host", "remove", "*").exits(0);
        assertThat(admin.workspace().renewals().deleteOldKeys("lab"))
                .extracting(NotChecked::source)
                .containsExactly("s1");
        admin.run("host", "add", "*", "--local").exits(0);
        admin.run("cluster", "check").exits(0);
        assertThat(kept).doesNotExist();
        assertThat(Tls.read(consul.file("s1.pem"))).isEqualTo(https("s1").served());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aNodeThatIsChangedBackAfterItsTurnIsNotCalledDone(boolean reloaded) {
        admin.run("host", "add", "*", "--local").exits(0);
        Openssl shell = new Openssl(consul.file(""));
        shell.sh("cp -p s1.pem playbook.pem; cp -p s1-key.pem playbook-key.pem");
        X509Certificate before = https("s1").leaf();
        admin.writes = new Tripwire("after settle", () -> {
            shell.sh("cp -p playbook.pem s1.pem; cp -p playbook-key.pem s1-key.pem");
            if (reloaded) {
                consul.admin().put("agent/reload", "");
            }
        });

        Admin.Result paused = admin.quietly("cert", "renew", "s1").exits(3);

        assertThat(paused.json().at("/pause/code").asText()).isEqualTo("not-served");
        admin.rotation("resume", paused.text("id")).exits(0);
        assertThat(https("s1").leaf()).isNotEqualTo(before);
    }

    @Test
    void anAgentThatWouldForgetItsTokenOrResetItsChecksIsABlocker() {
        admin.run("host", "add", "*", "--local").exits(0);
        consul.at("c1").call("PUT", "agent/check/pass/disk", "");
        X509Certificate before = https("c1").leaf();

        assertThat(admin.quietly("cert", "renew", "c*").exits(3).blockers()).isEqualTo(ConsulRelease.reloadBlockers());
        assertThat(admin.quietly(
                                "cert",
                                "renew",
                                "c1",
                                "--add-host",
                                "server.dc1.consul",
                                "--accept",
                                "reload-resets-checks")
                        .exits(3)
                        .blockers())
                .containsExactly("server-name");
        assertThat(https("c1").leaf()).isEqualTo(before);

        admin.quietly("cert", "renew", "c1", "--accept", "reload-resets-checks").exits(0);
        assertThat(https("c1").leaf()).isNotEqualTo(before);
        assertThat(consul.at("c1").get("agent/checks").at("/disk/Status").asText())
                .isEqualTo("passing");
    }

    @Test
    void aKeyThatNoConfigurationNamesIsFoundBesideTheCertificateOrAskedFor() throws IOException {
        Path key = consul.file("s1-key.pem");
        Path hidden = Files.createDirectory(admin.path("private")).resolve("s1.secret");
        admin.run(
                        "host",
                        "add",
                        "s1",
                        "--local",
                        "--config-dir",
                        consul.file("s1.hcl").toString(),
                        "--reload",
                        "ln -sf " + hidden + " " + key + "; kill -HUP " + consul.pid("s1"))
                .exits(0);
        Path beside = Files.move(key, consul.file("unusual.secret"));
        assertThat(admin.run("cert", "renew", "s1", "--plan").exits(0).out()).contains(beside.toString());
        Files.move(beside, hidden);
        assertThat(admin.quietly("cert", "renew", "s1").exits(3).blockers()).containsExactly("key-not-found");
        X509Certificate before = https("s1").leaf();

        admin.prompt = new Answers(hidden.toString(), "y");
        admin.run("cert", "renew", "s1").exits(0);

        assertThat(https("s1").leaf()).isNotEqualTo(before);
        Files.move(hidden, key, StandardCopyOption.REPLACE_EXISTING);
    }

    @Test
    void anImportedReloadCommandWaitsForApproval() {
        admin.run("host", "add", "s1", "--local", "--reload", "touch " + admin.path("ran"))
                .exits(0);
        String password = admin.file("password", "an export's password").toString();
        admin.quietly(
                        "cluster",
                        "export",
                        "--out",
                        admin.path("export").toString(),
                        "--password-file",
                        password,
                        "--with-credentials")
                .exits(0);

        Admin.Result blocked = admin.asColleague(() -> {
            admin.run("cluster", "import", admin.path("export").toString(), "--password-file", password);
            return admin.quietly("cert", "renew", "s1");
        });

        assertThat(blocked.exits(3).blockers()).contains("command-unreviewed");
        assertThat(admin.path("ran")).doesNotExist();
    }

    @Test
    void onlyWhatIsDueIsRenewedAndANodeThatIsNotDueBlocksNothing() {
        admin.run("host", "add", "s1", "--local").exits(0);
        consul.redate("s1", 20);
        consul.admin().put("agent/reload", "");
        X509Certificate before = https("s1").leaf();
        X509Certificate client = https("c2").leaf();

        assertThat(admin.run("cert", "renew", "--due", "10d", "--yes").exits(0).out())
                .contains("Nothing that Keyturn can renew on lab ends within 10d");
        assertThat(https("s1").leaf()).isEqualTo(before);
        assertThat(admin.workspace().procedures().all()).isEmpty();

        assertThat(admin.quietly("cert", "renew", "--due", "30d")
                        .exits(0)
                        .json()
                        .path("holders")
                        .findValuesAsText("node"))
                .containsExactly("s1");
        assertThat(https("s1").leaf().getNotAfter()).isAfter(Instant.now().plus(Duration.ofDays(360)));
        assertThat(https("c2").leaf()).isEqualTo(client);
        admin.run("cert", "renew").exits(2);
    }

    private static Tls https(String node) {
        return new Tls(consul.address(node), consul.httpsPort, false);
    }
}
