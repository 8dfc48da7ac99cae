package dev.keyturn.cert.inventory.scan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealServers;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.issue.InMemoryCa;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three real nodes. The tests share them, and the last one leaves them changed. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@RealServers
class CockroachScanTest {
    private static final List<String> FOLDERS = List.of("a", "b", "c");

    private static RealCockroach cockroach;
    private static Openssl openssl;

    @RegisterExtension
    final Admin admin = new Admin();

    @BeforeAll
    static void start() {
        cockroach = new RealCockroach("a", "b", "c");
        openssl = new Openssl(cockroach.folder);
        cockroach.execute("CREATE USER watcher WITH PASSWORD 'tick tock'");
    }

    @AfterAll
    static void stop() {
        if (cockroach != null) {
            cockroach.close();
        }
    }

    @Test
    void withACookieEveryNodeIsFoundAndAgreesWithOpenssl() {
        addWithCookie();

        Certs read = scan(0);

        assertEveryPortAgrees(read);
        assertThat(Certs.facts(read.at("db/n3: loaded ca.crt"))).isEqualTo(openssl.facts("c/ca.crt"));
        assertThat(read.all()).hasSize(4).allMatch(each -> each.path("trusted").asBoolean());
        assertThat(read.findings()).isEmpty();
        assertThat(admin.run("cluster", "check", "--json").exits(0).json().path("nodes"))
                .hasSize(3);
        assertThat(admin.run("cluster", "list", "--json")
                        .json()
                        .at("/clusters/0/kind")
                        .asText())
                .isEqualTo("cockroach");
        assertThat(admin.run("token", "list").exits(2).err()).contains("is for Consul");
        assertThat(new Certs(admin.run("cert", "inspect", "--json", "postgresql://root@" + cockroach.sql("b") + "/db"))
                        .all())
                .extracting(Certs::facts)
                .containsExactly(openssl.facts("b/node.crt"));
    }

    @Test
    void withAPasswordThatIsNoAdminsTooAndNoSessionStaysOpen() {
        admin.neverLeak("tick tock");
        assertThat(add(
                                "--user",
                                "watcher",
                                "--password-file",
                                admin.file("wrong", "guess").toString())
                        .exits(1)
                        .err())
                .contains("refused the password of watcher");
        add(
                        "--user",
                        "watcher",
                        "--password-file",
                        admin.file("password", "tick tock\n").toString())
                .exits(0);

        Certs read = scan(0);

        assertEveryPortAgrees(read);
        assertThat(read.json().path("notes").toString()).contains("may not list loaded certificates");
        assertThat(cockroach.execute(
                        "SELECT count(*), count(\"revokedAt\") FROM system.web_sessions WHERE username = 'watcher'"))
                .contains("3,3");
    }

    @Test
    void withoutALoginTheNamedNodesAreReadAndTheOthersAreSaidToBeUnseen() {
        add().exits(0);
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(
                        () -> assertThat(scan(3).json().at("/errors/0/message").asText())
                                .startsWith("2 more live nodes"));

        admin.run(
                        "cluster",
                        "update",
                        "--cockroach",
                        FOLDERS.stream().map(cockroach::http).collect(joining(",")))
                .exits(0);

        assertEveryPortAgrees(scan(0));
    }

    @Test
    void eachUsualMistakeInAddingIsNamedAndSavesNothing() {
        String stranger = admin.file(
                        "stranger",
                        Certificates.toPem(List.of(
                                new InMemoryCa("x", Instant.EPOCH, Instant.now().plusSeconds(999)).certificate())))
                .toString();

        assertThat(Stream.of(
                                admin.run(
                                        "cluster",
                                        "add",
                                        "db",
                                        "--cockroach",
                                        cockroach.http("a"),
                                        "--ca-file",
                                        stranger,
                                        "--json"),
                                add("--server-name", "other.example"),
                                add(
                                        "--cookie-file",
                                        admin.file("stale", "session=CIGAjNzT0Y2PBxIQAAAAAAAAAAAAAAAAAAAAAA==")
                                                .toString()),
                                add("--cookie-file", admin.file("none", "root").toString()),
                                add("--user", "watcher"),
                                add("--token-file", stranger))
                        .map(result -> result.json().at("/error/code").asText()))
                .containsExactly("unknown-ca", "wrong-name", "login-refused", "bad-input", "bad-input", "bad-input");
        assertThat(admin.run(
                                "cluster",
                                "add",
                                "db",
                                "--cockroach",
                                cockroach.sql("a"),
                                "--ca-file",
                                cockroach.file("client/ca.crt"))
                        .err())
                .contains("not the SQL port")
                .doesNotContain("consul");
        assertThat(admin.workspace().clusters().names()).isEmpty();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aCaRotationInTheWrongOrderIsSeenOnDiskAndOnTheWireAndAStoppedNodeIsNotChecked() {
        addWithCookie();
        admin.run("host", "add", "n*", "--local").exits(0);
        assertThat(admin.run("host", "check", "--json").exits(0).json().findValuesAsText("dataDir"))
                .isEqualTo(FOLDERS.stream().map(cockroach::file).toList());
        assertThat(scan(0).findings()).isEmpty();

        openssl.sh("cp -p client/client.root.* a/; mv b/node.key b-node.key; chmod 640 c/node.key");
        cockroach.reload("a");
        await().untilAsserted(() -> assertThat(Certs.findings(scan(3).at("db/n1: loaded client certificate")))
                .isEmpty());
        Certs keys = scan(3);
        assertThat(keys.notChecked()).containsExactly("db/n2");
        assertThat(keys.findings()).containsExactly("critical key-exposed");
        openssl.sh("mv b-node.key b/node.key");

        cockroach.run("cert", "create-ca", "--overwrite", "--certs-dir=b", "--ca-key=next.key");
        cockroach.issue("b", "next.key");
        openssl.sh("chmod 644 c/node.key");
        Certs onDisk = scan(3);
        assertThat(Certs.findings(onDisk.at("db/n2: SQL"))).contains("warning disk-differs");
        assertThat(Certs.findings(onDisk.at("db/n3: SQL"))).containsExactly("critical key-exposed");
        assertThat(onDisk.findings()).contains("warning ambiguous-ca");

        openssl.sh("chmod 600 c/node.key");
        cockroach.reload("b");
        await().until(() -> openssl.served(cockroach.sql("b"), "").equals(openssl.facts("b/node.crt")));
        Certs loaded = scan(3);
        assertThat(Certs.findings(loaded.at("db/n2: SQL")))
                .contains("critical cannot-verify")
                .doesNotContain("warning report-differs");
        assertThat(loaded.node("n2").path("refusedBy").toString()).isEqualTo("[\"n1\",\"n3\"]");
        assertThat(Certs.findings(loaded.at("db/n1: SQL"))).containsExactly("warning old-root");

        openssl.sh("cp b/ca.crt a/; cp b/ca.crt c/");
        Stream.of("a", "c").forEach(cockroach::reload);
        await().untilAsserted(() -> assertThat(new Certs(admin.run("cert", "scan", "--json")).findings())
                .doesNotContain("critical cannot-verify")
                .contains("warning old-root"));

        admin.run("host", "remove", "n*").exits(0);
        cockroach.kill("c");
        // Until the dead node's leases have moved, the others cannot list the nodes.
        await().atMost(Duration.ofSeconds(90))
                .untilAsserted(() -> assertThat(scan(3).notChecked()).contains("db/n3"));
        assertThat(Certs.findings(scan(3).at("db/n3: SQL"))).contains("info not-seen");

        Stream.of("a", "b").forEach(cockroach::kill);
        assertThat(Certs.findings(scan(3).at("db/n1: SQL"))).contains("info not-seen");
    }

    private void assertEveryPortAgrees(Certs read) {
        for (int i = 0; i < FOLDERS.size(); i++) {
            assertThat(Certs.facts(read.at("db/n" + (i + 1) + ": SQL")))
                    .isEqualTo(openssl.served(cockroach.sql(FOLDERS.get(i)), "-starttls postgres"));
            assertThat(Certs.facts(read.at("db/n" + (i + 1) + ": HTTP")))
                    .isEqualTo(openssl.served(cockroach.http(FOLDERS.get(i)), ""));
        }
    }

    private void addWithCookie() {
        String line = cockroach.cookie();
        admin.neverLeak(line.replaceFirst("(?s).*session=([^;]*).*", "$1"));
        add("--cookie-file", admin.file("cookie", line).toString()).exits(0);
    }

    private Admin.Result add(String... more) {
        return admin.run(Stream.concat(
                        Stream.of(
                                "cluster",
                                "add",
                                "db",
                                "--json",
                                "--cockroach",
                                "https://" + cockroach.http("a") + "/#/overview",
                                "--ca-file",
                                cockroach.file("client/ca.crt")),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    private Certs scan(int status) {
        return new Certs(admin.run("cert", "scan", "--json").exits(status));
    }
}
