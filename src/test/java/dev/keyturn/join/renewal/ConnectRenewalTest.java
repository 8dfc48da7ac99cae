package dev.keyturn.join.renewal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.pki.file.Certificates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A service's certificate from a real Connect CA, and the rotation of its root. */
@RealServers
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConnectRenewalTest {
    private static final String RULES = "service \"web\" { policy = \"write\" }";
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private static RealConsul consul;

    @RegisterExtension
    final Admin admin = new Admin();

    @BeforeAll
    static void start() {
        consul = new RealConsul()
                .server(
                        "s1",
                        "bootstrap = true\nauto_encrypt { allow_tls = true }\nconnect { enabled = true, ca_config { csr_max_per_second = 0 } }")
                .ready()
                .autoEncryptClient("a1")
                .joined();
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    /** It comes last, because the agent goes on renewing its leaves for a while after it. */
    @Test
    @Order(2)
    @Exhaustive
    void theWatchFollowsARootRotationATokenRotationAndASnapshotRestore() {
        admin.connect(consul);
        RawConsul.Token token = consul.admin().token("web", RULES);
        admin.file("token", token.secret());
        Admin.Running watch = admin.start(renew("web", "--watch", "--reload", "echo >> " + admin.path("reloads")))
                .said("Installed");
        X509Certificate firstRoot = activeRoot();
        awaitLeafFrom(firstRoot);

        X509Certificate before = leaf();
        admin.rotate(token.accessor(), "--to", "file:" + admin.path("token")).exits(0);
        assertThat(consul.admin().works(token.secret())).isFalse();
        if (!keepsOneLeafForAllTokens()) {
            await().atMost(PATIENCE).until(() -> !leaf().equals(before));
        }
        String reader = consul.admin().policy("operator = \"read\"");
        assertThat(admin.quietly("ca", "rotate", "--connect", "--plan").blockers())
                .isEqualTo(ConsulRelease.isAtLeast(1, 9) ? List.of() : List.of("connect-unsupported"));
        consul.admin().delete("acl/policy/" + reader);
        byte[] snapshot = consul.admin().saveSnapshot();

        Admin.Result rotated = rotateRootWhileTheClientDies();
        X509Certificate secondRoot = activeRoot();
        assertThat(secondRoot).isNotEqualTo(firstRoot);
        assertThat(rotated.text("newCa")).isEqualTo(Certificates.fingerprint(secondRoot));
        assertThat(admin.rotation("rollback", rotated.text("id")).refusal()).isEqualTo("rollback-impossible");

        assertThat(admin.rotation("resume", rotated.text("id"), "--wait", "0s")
                        .exits(3)
                        .holders())
                .contains("agent@a1 pending");
        consul.start("a1");
        consul.joined();
        assertThat(admin.rotation("resume", rotated.text("id")).exits(0).holders())
                .containsExactly("agent@a1 proven", "agent@s1 proven");
        assertThat(new Tls(consul.address("a1"), consul.httpsPort, false).leaf().getIssuerX500Principal())
                .isEqualTo(secondRoot.getSubjectX500Principal());
        awaitLeafFrom(secondRoot);
        assertThat(Tls.read(admin.path("certs/web/ca.pem"))).containsExactlyInAnyOrder(firstRoot, secondRoot);

        consul.admin().restoreSnapshot(snapshot);
        assertThat(activeRoot()).isEqualTo(firstRoot);
        await().atMost(PATIENCE).until(() -> Tls.read(admin.path("certs/web/ca.pem")), List.of(firstRoot)::equals);
        new Openssl(admin.path("certs/web")).sh("openssl verify -CAfile ca.pem -untrusted cert.pem cert.pem");
        // The agent may keep its leaf for ten minutes now.
        makeAgentForgetItsLeaf();
        awaitLeafFrom(firstRoot);

        // The reload follows the files.
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(Io.read(admin.path("reloads")).length())
                        .isBetween(keepsOneLeafForAllTokens() ? 4 : 5, 9));
        watch.stop().exits(0);
        assertThat(Io.filesUnder(admin.path("certs/.keyturn/connect-web"))).hasSize(6);

        String third = rotateRootWhileTheClientDies().text("id");
        consul.admin().restoreSnapshot(snapshot);
        Admin.Result undone = admin.rotation("resume", third, "--wait", "0s").exits(3);
        assertThat(undone.json().at("/pause/code").asText()).isEqualTo("root-differs");
        assertThat(undone.holders()).containsExactly("agent@a1 pending", "agent@s1 pending");
    }

    @Test
    @Order(1)
    void itReplacesNothingOfTheOperatorsAndACrashLeavesAMatchingPair() {
        admin.file("token", consul.admin().token("web", RULES).secret());
        Io.get(() -> Files.createDirectories(admin.path("certs/api")));
        assertThat(admin.quietly(renew("api")).refusal()).isEqualTo("operator-provided");
        assertThat(admin.quietly(renew("db")).refusal()).isEqualTo("permission-denied");
        admin.quietly(renew("../web")).exits(2);
        admin.quietly(renew("web")).exits(0);
        X509Certificate first = leaf();
        assertThat(admin.quietly(renew("web")).exits(0).json().path("changed").asBoolean())
                .isFalse();
        assertThat(Io.mode(admin.path("certs/web/key.pem"))).isEqualTo("rw-------");

        makeAgentForgetItsLeaf();
        admin.writes = Crash.at("before link");
        assertThatThrownBy(() -> admin.quietly(renew("web"))).isInstanceOf(Crash.class);
        assertThat(leaf()).isEqualTo(first);

        Io.write(admin.path("certs/web/cert.pem"), Io.read(consul.file("s1.pem")));
        assertThat(admin.quietly(renew("web")).refusal()).isEqualTo("operator-provided");
    }

    /** A client that lives may move at once or, on 1.7.3, not by itself at all. */
    private Admin.Result rotateRootWhileTheClientDies() {
        admin.writes = new Tripwire("before PUT /v1/connect/ca/configuration", () -> consul.kill("a1"));
        return admin.quietly("ca", "rotate", "--connect", "--wait", "0s").exits(3);
    }

    private static boolean keepsOneLeafForAllTokens() {
        return ConsulRelease.isAtLeast(1, 16);
    }

    private void makeAgentForgetItsLeaf() {
        if (keepsOneLeafForAllTokens()) {
            consul.kill("s1");
            consul.start("s1");
            await().ignoreExceptions()
                    .until(() -> consul.admin()
                                    .call("GET", "agent/connect/ca/leaf/other", null)
                                    .status()
                            == 200);
        } else {
            admin.file("token", consul.admin().token("web again", RULES).secret());
        }
    }

    private String[] renew(String service, String... more) {
        return Stream.concat(
                        Stream.of(
                                "renew",
                                "--dir",
                                admin.path("certs").toString(),
                                "--service",
                                service,
                                "--consul",
                                consul.url("s1"),
                                "--ca-file",
                                consul.caFile().toString(),
                                "--token-file",
                                admin.path("token").toString()),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    private void awaitLeafFrom(X509Certificate root) {
        await().atMost(PATIENCE)
                .untilAsserted(() ->
                        assertThatCode(() -> leaf().verify(root.getPublicKey())).doesNotThrowAnyException());
    }

    /** Throws unless the key beside it is its own. */
    private X509Certificate leaf() {
        Path folder = Io.get(() -> admin.path("certs/web").toRealPath());
        return Tls.identity(folder.resolve("cert.pem"), folder.resolve("key.pem"))
                .chain()
                .get(0);
    }

    private static X509Certificate activeRoot() {
        return consul.admin()
                .get("connect/ca/roots")
                .path("Roots")
                .valueStream()
                .filter(root -> root.path("Active").asBoolean())
                .map(root ->
                        Certificates.fromPem(root.path("RootCert").asText()).get(0))
                .findFirst()
                .orElseThrow();
    }
}
