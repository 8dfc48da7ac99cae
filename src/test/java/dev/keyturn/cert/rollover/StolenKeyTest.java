package dev.keyturn.cert.rollover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tls;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node's key is stolen, on real clusters of both kinds. */
@RealServers
@Exhaustive
class StolenKeyTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void aCockroachNodeIsLockedOutAndTheSessionsThatItCouldHaveOpenedEnd() {
        try (RealCockroach db = new RealCockroach("a", "b", "c")) {
            String cookie = admin.file("cookie", db.cookie()).toString();
            admin.run(
                            "cluster",
                            "add",
                            "db",
                            "--cockroach",
                            db.http("a") + "," + db.http("c"),
                            "--ca-file",
                            db.file("client/ca.crt"),
                            "--cookie-file",
                            cookie)
                    .exits(0);
            admin.run("host", "add", "*", "--local").exits(0);
            admin.run("ca", "import", "--cert", db.file("client/ca.crt"), "--key", db.file("ca.key"))
                    .exits(0);
            assertThat(admin.quietly("cert", "compromised", "n3").exits(3).blockers())
                    .containsExactly("stolen-address");
            admin.run("cluster", "update", "--cockroach", db.http("a")).exits(0);
            assertThat(admin.quietly("cert", "compromised", "n33").exits(3).blockers())
                    .containsExactly("stolen-node-unknown");
            Map<String, String> stolen = Io.snapshot(db.folder.resolve("c"));
            CompletableFuture<Throwable> session = CompletableFuture.supplyAsync(
                    () -> catchThrowable(() -> db.execute("SELECT pg_sleep(600)")), work -> new Thread(work).start());
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> db.execute("SHOW CLUSTER QUERIES").contains("pg_sleep"));

            String id = admin.quietly("cert", "compromised", "n3").exits(3).text("id");
            assertThat(admin.rotation("rollback", id).refusal()).isEqualTo("rollback-impossible");
            assertThat(session).isNotDone();
            Admin.Result done =
                    admin.rotation("resume", id, "--confirm", "clients").exits(3);

            assertThat(done.text("kind") + " " + done.text("state")).isEqualTo("ca done");
            assertThat(ports(done))
                    .contains("n1 SQL refuses", "n2 SQL refuses")
                    .noneMatch(port -> port.endsWith("unknown"));
            assertThat(done.json().path("errors").findValuesAsText("source"))
                    .contains("SQL users", "Keyturn's own cookie");
            assertThat(session).succeedsWithin(Duration.ofSeconds(30)).isNotNull();
            assertThat(admin.quietly("cluster", "check").refusal()).isEqualTo("login-refused");
            assertThat(Io.snapshot(db.folder.resolve("c"))).isEqualTo(stolen);
            assertThat(Tls.at(db.sql("a"))
                            .accepts(
                                    db.folder.resolve("a/ca.crt"),
                                    db.folder.resolve("c/node.crt"),
                                    db.folder.resolve("c/node.key")))
                    .isFalse();
            assertThat(Io.snapshot(db.folder.resolve("a"))).doesNotContainKey("node.key.keyturn-" + id);
            assertThat(admin.rotation("rollback", id).refusal()).isEqualTo("rollback-impossible");
            assertThat(admin.quietly("ca", "rotate", "--ca", "Cockroach CA")
                            .exits(3)
                            .err())
                    .contains("would let the thief in again");
        }
    }

    @Test
    void aConsulClientIsLockedOutAndItsOtherSecretsAreListed() {
        String gossip = "encrypt = \"bGFiIGdvc3NpcCBrZXkgb2YgMzIgY2hhcmFjdGVycy4=\"\n";
        try (RealConsul consul = new RealConsul()
                .server("s1", "bootstrap = true\n" + gossip + ConsulRelease.verifyIncomingRpc())
                .ready()
                .client("c1", gossip)
                .joined()) {
            RawConsul.Token held = consul.agentToken("token of c1", "c1");
            RawConsul.Token own = admin.connect(consul);
            admin.importCa(consul);
            admin.run("host", "add", "*", "--local").exits(0);
            admin.run("token", "scan");
            consul.admin().put("session/create", Map.of("Node", "c1"));

            String earlier = admin.quietly("gossip", "rotate").exits(0).text("id");
            admin.run(
                            "ca",
                            "issue",
                            "consul-client",
                            "--dir",
                            admin.path("for-web").toString())
                    .exits(0);
            Admin.Result paused = admin.quietly("cert", "compromised", "c1").exits(3);
            assertThat(paused.json().at("/pause/message").asText()).contains("has not reissued them", "for-web");
            assertThat(paused.json().path("errors")).isEmpty();
            String id = paused.text("id");
            Admin.Result done =
                    admin.rotation("resume", id, "--confirm", "clients").exits(3);

            assertThat(ports(done)).containsExactlyInAnyOrder("s1 RPC refuses", "s1 HTTPS verifies-none");
            assertThat(done.json().path("errors").findValuesAsText("source"))
                    .contains("The gossip key", "The token 'token of c1'", "Keyturn's own token");
            assertThat(done.err()).contains("keyturn token revoke " + held.accessor());
            RawConsul api = new RawConsul(consul.url("s1"), Tls.read(consul.caFile()), null, own.secret());
            assertThat(api.get("session/list")).isEmpty();
            assertThat(new Tls(consul.address("s1"), consul.rpcPort, true)
                            .accepts(
                                    consul.caFile(),
                                    consul.file("dc1-client-consul-0.pem"),
                                    consul.file("dc1-client-consul-0-key.pem")))
                    .isFalse();

            for (String[] later : new String[][] {{"ca", "rotate", "--plan"}, {"cert", "renew", "*", "--plan"}}) {
                Admin.Result plan = admin.quietly(later);
                assertThat(plan.json().path("holders").findValuesAsText("node")).containsExactly("s1");
                assertThat(plan.json().path("warnings").toString())
                        .contains("The key of c1 was stolen, so it is left out.");
            }
            assertThat(admin.quietly("cluster", "check").out())
                    .contains("the key of c1 was stolen, so Keyturn keeps away from it");
            assertThat(admin.quietly("cert", "scan").out()).contains("has dropped, and Keyturn has not reissued it");
            assertThat(admin.rotation("rollback", earlier).refusal()).isEqualTo("rollback-impossible");
            assertThat(admin.quietly("gossip", "rotate").exits(3).blockers()).containsExactly("stolen-node-present");
            consul.leave("c1");
            Admin.Result rotated =
                    admin.quietly("gossip", "rotate", "--without", "c1").exits(0);
            assertThat(admin.rotation("rollback", rotated.text("id")).refusal()).isEqualTo("rollback-impossible");
            admin.run("cluster", "update", "--replaced", "c1").exits(0);
            admin.run("cluster", "update", "--replaced", "c1").exits(2);
        }
    }

    private static List<String> ports(Admin.Result result) {
        return result.json()
                .path("ports")
                .valueStream()
                .map(port -> port.path("node").asText() + " "
                        + port.path("port").asText() + " " + port.path("oldCa").asText())
                .toList();
    }
}
