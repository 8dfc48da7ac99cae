package dev.keyturn.cert.renewal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Certs;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import dev.keyturn.token.journal.Timeouts;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three real nodes whose certificates expire, while they run and while they are down. Each test leaves them working. */
@RealServers
@Exhaustive
class CockroachRescueTest {
    private static final List<String> NODES = List.of("a", "b", "c");
    private static RealCockroach db;

    @RegisterExtension
    final Admin admin = new Admin();

    @BeforeAll
    static void start() {
        db = new RealCockroach("a", "b", "c");
        db.execute("CREATE TABLE defaultdb.back (node STRING)");
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(db).ifPresent(RealCockroach::close);
    }

    @Test
    void nodesThatExpireWhileTheyRunAreAllFoundFromOneAddress() {
        connect();
        for (String node : NODES) {
            db.redate(node, -1);
            db.reload(node);
            await().until(Tls.at(db.http(node))::served, Tls.read(db.folder.resolve(node + "/node.crt"))::equals);
        }

        assertRescuedBy(false, "cert", "renew", "*");
    }

    @Test
    void nodesThatRestartWithExpiredCertificatesAreNamedAndRenewed() {
        connect();
        restartAfter(() -> NODES.forEach(node -> db.redate(node, -1)));

        Certs scan = new Certs(admin.run("cert", "scan", "--json").exits(3));
        assertThat(Stream.of("n1", "n2", "n3").map(name -> Certs.findings(scan.at("db/" + name))))
                .allMatch(found -> found.contains("critical expired"));
        assertRescuedBy(true, "cert", "renew", "*");
    }

    @Test
    void anExpiredCaIsRenewedByAKeyturnThatWasInstalledDuringTheOutage() {
        restartAfter(() -> {
            NODES.forEach(node -> db.redate(node, -1));
            new Openssl(db.folder).redateRoot("client/ca.crt", "ca.key", -1);
            NODES.forEach(
                    node -> Io.write(db.folder.resolve(node + "/ca.crt"), Io.read(db.folder.resolve("client/ca.crt"))));
        });
        admin.run(
                        "cluster",
                        "add",
                        "db",
                        "--cockroach",
                        db.http("a"),
                        "--ca-file",
                        db.file("client/ca.crt"),
                        "--offline",
                        "--node",
                        "n1=" + db.sql("a"),
                        "--node",
                        "n2=" + db.sql("b") + ",third=" + db.sql("c"))
                .exits(0);
        giveAccess();

        assertRescuedBy(true, "ca", "renew");
    }

    @Test
    void aScheduleRenewsEveryNodeOnceItIsDue() {
        connect();
        Supplier<List<Object>> served = () -> NODES.stream()
                .<Object>map(node -> Tls.at(db.http(node)).served())
                .toList();
        List<Object> before = served.get();
        admin.quietly("schedule", "add", "nodes", "--certificates", "--every", "1s")
                .exits(0);
        admin.clock.advance(Duration.ofSeconds(2));

        assertThat(admin.quietly("schedule", "run")
                        .exits(0)
                        .json()
                        .at("/jobs/0/state")
                        .asText())
                .isEqualTo("done");

        assertThat(served.get()).doesNotContainAnyElementsOf(before);
        assertThat(db.execute("SELECT 1 AS one").lines()).containsExactly("one", "1");
        admin.quietly("schedule", "add", "nodes", "--certificates", "--every", "30d")
                .exits(0);
        assertThat(admin.quietly("schedule", "run")
                        .exits(0)
                        .json()
                        .at("/jobs/0/state")
                        .asText())
                .isEqualTo("not-due");
    }

    private void connect() {
        admin.run(
                        "cluster",
                        "add",
                        "db",
                        "--cockroach",
                        db.http("a"),
                        "--ca-file",
                        db.file("client/ca.crt"),
                        "--cookie-file",
                        admin.file("cookie", db.cookie()).toString())
                .exits(0);
        giveAccess();
    }

    private void giveAccess() {
        admin.run("host", "add", "*", "--local").exits(0);
        admin.run("ca", "import", "--cert", db.file("client/ca.crt"), "--key", db.file("ca.key"))
                .exits(0);
        admin.pace = new Timeouts(
                Duration.ZERO, Duration.ZERO, Admin.QUICK.proof(), Duration.ofSeconds(90), Admin.QUICK.command());
    }

    private static void restartAfter(Runnable change) {
        NODES.forEach(db::kill);
        change.run();
        NODES.forEach(db::restart);
    }

    /** A node that started with an expired certificate keeps that for its own HTTP API. */
    private void assertRescuedBy(boolean restarted, String... command) {
        Admin.Result renewed = admin.quietly(command).exits(restarted ? 3 : 0);

        assertThat(renewed.json().path("errors").findValuesAsText("message"))
                .hasSize(restarted ? 3 : 0)
                .allMatch(message -> message.contains("until it is restarted"));

        assertThat(renewed.holders()).hasSize(3).allMatch(holder -> holder.endsWith(" proven"));
        if (renewed.json().path("sameKey").asBoolean()) {
            admin.rotation(
                            "clients",
                            renewed.text("id"),
                            "--out",
                            admin.path("client").toString())
                    .exits(0);
            Io.write(db.folder.resolve("client/ca.crt"), Io.read(admin.path("client/ca.crt")));
        }
        db.execute("DELETE FROM defaultdb.back WHERE true");
        NODES.forEach(node -> db.run(
                "sql",
                "--certs-dir=client",
                "--host=" + db.sql(node),
                "-e",
                "INSERT INTO defaultdb.back VALUES ('" + node + "')"));
        assertThat(db.execute("SELECT node FROM defaultdb.back ORDER BY node").lines())
                .containsExactly("node", "a", "b", "c");
        if (restarted) {
            restartAfter(() -> {});
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> admin.quietly("cert", "renew", "*", "--plan")
                            .blockers()
                            .isEmpty());
        }
    }
}
