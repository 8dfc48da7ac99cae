package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.token.journal.Timeouts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three real servers, and a change of leader. */
@RealServers
@Exhaustive
class ElectionTest {
    private static final String[] SERVERS = {"s1", "s2", "s3"};

    @RegisterExtension
    final Admin admin = new Admin();

    private RealConsul consul;

    @BeforeEach
    void start() {
        consul = new RealConsul();
        Stream.of(SERVERS).forEach(name -> consul.server(name, "bootstrap_expect = 3"));
        consul.ready().client("c1", "").joined();
    }

    @AfterEach
    void stop() {
        if (consul != null) {
            consul.close();
        }
    }

    @Test
    void whileTheServersRestartARotationSaysThatItWaitsAndTheTokenIsNotCalledUnknown() {
        admin.connect(consul, SERVERS[0]);
        consul.agentToken("agents", "c1");
        admin.writes =
                new Tripwire("before PUT /v1/txn", () -> Stream.of(SERVERS).forEach(consul::kill));
        admin.pace = new Timeouts(
                Duration.ZERO, Duration.ZERO, Duration.ofSeconds(30), Duration.ofSeconds(90), Duration.ZERO);

        Admin.Running rotating = admin.start(
                        "token", "rotate", "agents", "--to", "agent@c1", "--trial", "0s", "--yes", "--json")
                .said("Waiting for the servers: cannot connect to " + consul.address(SERVERS[0]));

        consul.start(SERVERS[0]);
        await().ignoreExceptions()
                .until(() ->
                        consul.at(SERVERS[0]).call("GET", "agent/members", null).status() == 403);
        Admin.Result starting = admin.run("ghosts", "scan", "--json", "--timeout", "30s");
        assertThat(starting.refusal()).isEqualTo("consul-error");
        assertThat(starting.out()).contains("check the servers' health");

        Stream.of(SERVERS).skip(1).forEach(consul::start);
        Admin.Result done = rotating.end().exits(0);
        assertThat(consul.slot("c1", "agent")).isEqualTo(consul.admin().secretOf(done.text("newAccessor")));
    }

    @Test
    void aRotationOutlivesItsLeaderAndSoDoesTheRollback() {
        String leader = leader();
        admin.connect(
                consul, Stream.concat(Stream.of(leader), Stream.of(SERVERS)).toArray(String[]::new));
        RawConsul.Token old = consul.agentToken("agents", "c1");
        consul.admin().put("kv/token", old.secret());
        Tripwire killing = new Tripwire("after PUT /v1/acl/token ", () -> consul.kill(leader));
        admin.writes = killing;

        Admin.Result done =
                admin.rotate("agents", "--to", "agent@c1", "--to", "kv:token").exits(0);

        assertThat(killing.tripped()).isTrue();
        assertThat(leader()).isNotEqualTo(leader);
        assertThat(done.holders()).containsExactly("kv:token delivered", "agent@c1 proven");
        assertThat(consul.admin().accessorsDescribed("agents")).containsExactly(done.text("newAccessor"));
        assertThat(List.of(consul.slot("c1", "agent"), consul.admin().value("token")))
                .containsOnly(consul.admin().secretOf(done.text("newAccessor")));
        admin.rotation("rollback", done.text("id")).exits(0);
        assertThat(consul.admin().accessorsDescribed("agents")).containsExactly(old.accessor());
        assertThat(consul.slot("c1", "agent")).isEqualTo(old.secret());
    }

    @Test
    void aLeaderLostDuringTheTrialRestoresTheToken() {
        admin.connect(consul, SERVERS);
        RawConsul.Token old = consul.admin().token("app", "");
        admin.writes = new Tripwire("after DELETE", () -> consul.kill(leader()));
        Admin.Result paused =
                admin.rotate("app", "--to", "run:true", "--trial", "60s").exits(3);
        assertThat(paused.json().at("/pause/code").asText()).isIn("contact-lost", "trial-damage");
        assertThat(consul.admin().secretOf(old.accessor())).isEqualTo(old.secret());
        assertThat(admin.rotation("resume", paused.text("id"), "--trial", "0s")
                        .exits(0)
                        .text("state"))
                .isEqualTo("done");
        assertThat(consul.admin().markers()).isEmpty();
    }

    @Test
    void theInitialManagementTokenDoesNotComeBackAtTheNextElection() {
        admin.connectWith(consul.initialSecret, consul, SERVERS);
        String initial = consul.admin()
                .as(consul.initialSecret)
                .get("acl/token/self")
                .path("Description")
                .asText();
        Admin.Result done = admin.rotate(initial, "--trial", "1s").exits(0);
        String former = leader();
        consul.kill(former);
        await().atMost(Duration.ofSeconds(60))
                .ignoreExceptions()
                .until(() -> !leader().equals(former)
                        && consul.admin().call("PUT", "acl/token", Map.of()).status() == 200
                        && consul.admin()
                                        .get("operator/raft/configuration")
                                        .findValues("Leader")
                                        .size()
                                > 1);

        RawConsul asOld = consul.admin().as(consul.initialSecret);
        assertThat(asOld.get("acl/token/self").path("AccessorID").asText()).isEqualTo(done.text("oldAccessor"));
        assertThat(asOld.call("GET", "acl/tokens", null).status()).isEqualTo(403);
        assertThat(consul.admin().accessorsDescribed(initial)).containsExactly(done.text("newAccessor"));
        assertThat(admin.rotate(done.text("oldAccessor"), "--to", "manual:x")
                        .exits(3)
                        .blockers())
                .containsExactly("retired-token");
        assertThat(admin.rotate(initial, "--plan").out()).contains("Delete the old token");

        admin.rotation("rollback", done.text("id"), "--trial", "0s").exits(0);
        assertThat(asOld.accessorsDescribed(initial)).containsExactly(done.text("oldAccessor"));
    }

    private String leader() {
        String address = consul.admin().get("status/leader").asText();
        return Stream.of(SERVERS)
                .filter(name -> address.startsWith(consul.address(name) + ":"))
                .findFirst()
                .orElseThrow();
    }
}
