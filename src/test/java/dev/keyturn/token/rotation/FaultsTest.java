package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.demo.SimulatedCall;
import dev.keyturn.demo.SimulatedCall.Reply;
import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Simulation;
import dev.keyturn.lab.Tripwire;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults and newer API shapes that the real 1.7.3 cannot be made to show. */
class FaultsTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    private final SimulatedCluster cluster = simulation.cluster;
    private final RawConsul api = simulation.admin;

    @BeforeEach
    void connect() {
        simulation.connect(admin);
    }

    @Test
    void fieldsThatKeyturnDoesNotKnowSurviveARotationAndItsRollback() {
        Map<String, Object> newer = Map.of(
                "Namespace",
                "team",
                "Partition",
                "eu",
                "NodeIdentities",
                List.of(Map.of("NodeName", "c1", "Datacenter", "dc1")),
                "TemplatedPolicies",
                List.of(Map.of("TemplateName", "builtin/dns")),
                "FromTheFuture",
                Map.of("Depth", List.of(1, 2)));
        RawConsul.Token old = api.token(newer);
        Admin.Result done = admin.rotate(old.accessor(), "--to", "agent@c1", "--to", "agent@c1:dns")
                .exits(0);
        assertThat(done.holders()).containsExactly("agent@c1 proven", "agent@c1:dns delivered");
        newer.forEach(
                (field, value) -> assertThat(api.read(done.text("newAccessor")).path(field))
                        .isEqualTo(RawConsul.JSON.valueToTree(value)));
        admin.rotation("rollback", done.text("id")).exits(0);
        newer.forEach((field, value) ->
                assertThat(api.read(old.accessor()).path(field)).isEqualTo(RawConsul.JSON.valueToTree(value)));
    }

    @Test
    void aNodeWhoseNameDoesNotFitItsRouteIsNotDialledAnotherWay() {
        cluster.addAgent("web$1", false, simulation.agentSecret);
        admin.run("host", "add", "web*", "--ssh", "ops@{node}", "--api", "http://127.0.0.1:1")
                .exits(0);
        admin.run(
                        "cluster",
                        "update",
                        "--agent-address",
                        "web*=:" + cluster.endpoint("web$1").port(),
                        "--agent-address",
                        "*=:" + cluster.endpoint("s1").port())
                .exits(0);

        JsonNode scan = admin.run("cert", "scan", "--json").exits(3).json();

        assertThat(scan.path("errors").toString()).contains("web$1");
        assertThat(scan.path("certificates").toString()).contains("s1").doesNotContain("web$1");
    }

    @Test
    void aServerThatDropsAGrantStopsTheRotationBeforeAnyDelivery() {
        cluster.inject((call, server) -> server.apply(
                call.toString().equals("PUT acl/token")
                        ? call.withBody(call.body().replace("Policies", "Dropped"))
                        : call));
        Admin.Result paused = admin.rotate("agents", "--to", "agent@c1").exits(3);
        assertThat(paused.err()).contains("with different Dropped, Policies");
        assertThat(cluster.slot("c1", "agent")).isEqualTo(simulation.agentSecret);
        admin.rotation("rollback", paused.text("id")).exits(0);
        assertThat(api.accessorsDescribed("agents")).containsExactly(paused.text("oldAccessor"));
    }

    @Test
    void nothingIsDeliveredWhileAServerLags() {
        AtomicInteger refusals = new AtomicInteger(5);
        List<Integer> owedAtDelivery = new CopyOnWriteArrayList<>();
        cluster.inject((call, server) -> {
            if (call.path().startsWith("agent/token")) {
                owedAtDelivery.add(refusals.get());
            }
            return call.query().containsKey("stale") && refusals.getAndUpdate(left -> Math.max(0, left - 1)) > 0
                    ? new Reply(403, "ACL not found")
                    : server.apply(call);
        });
        admin.rotate("agents", "--to", "agent@c1").exits(0);
        assertThat(owedAtDelivery).containsOnly(0);
    }

    @Test
    void aTokenMadeJustNowIsAcceptedByAFollowerThatLags() {
        AtomicInteger behind = new AtomicInteger(4);
        // A follower passes a read of the token on to the leader, and judges all else by its own copy.
        cluster.inject((call, server) -> {
            boolean forwarded =
                    call.path().equals("acl/token/self") && !call.query().containsKey("stale");
            return !forwarded && call.token().equals(cluster.management().reveal()) && behind.getAndDecrement() > 0
                    ? new Reply(403, "ACL not found")
                    : server.apply(call);
        });

        assertThat(admin.run("cluster", "check", "--json").exits(0).text("version"))
                .startsWith("1.21");
    }

    @ParameterizedTest
    @CsvSource({"'', unreachable", "Raft leader not found in server lookup mapping, consul-error"})
    void aServerThatIsStartingAndGivesNoVerdictOnTheTokenDoesNotMakeItUnknown(String answer, String code) {
        cluster.inject((call, server) -> {
            if (!call.path().equals("acl/token/self")) {
                return new Reply(403, "ACL not found");
            }
            if (answer.isEmpty()) {
                throw new IllegalStateException("no answer");
            }
            return new Reply(500, answer);
        });

        assertThat(admin.run("ghosts", "scan", "--json").refusal()).isEqualTo(code);
    }

    @Test
    void aRateLimitIsWaitedOut() {
        AtomicInteger limited = new AtomicInteger(2);
        cluster.inject((call, server) -> call.method().equals("DELETE") && limited.getAndDecrement() > 0
                ? new Reply(429, "rate limit exceeded")
                : server.apply(call));
        assertThat(api.exists(admin.rotate("agents", "--to", "agent@*").exits(0).text("oldAccessor")))
                .isFalse();
    }

    @Test
    void withoutTheInternalRouteAPowerlessTokenStillNeverPassesAsProven() {
        cluster.inject((call, server) -> call.path().startsWith("internal/") ? new Reply(404, "") : server.apply(call));
        admin.pace = Admin.withProof(Duration.ofSeconds(1));
        assertThat(admin.rotate(api.token("powerless", "").accessor(), "--to", "agent@c1")
                        .exits(3)
                        .holders())
                .containsExactly("agent@c1 failed");
        assertThat(api.markers()).isEmpty();
    }

    @Test
    void aMarkerErasedBeforeTheSlotWasSetIsNoProof() {
        admin.pace = Admin.withProof(Duration.ofSeconds(1));
        RawConsul.Token old = api.token(Map.of("Policies", List.of(Map.of("Name", "agents"))));
        cluster.inject((call, server) -> {
            if (!call.path().startsWith("agent/token")) {
                return server.apply(call);
            }
            // The agent syncs with the token that it had, and the one that it then takes does not work.
            cluster.syncAll();
            return server.apply(call.withBody("{\"Token\": \"" + UUID.randomUUID() + "\"}"));
        });

        assertThat(admin.rotate(old.accessor(), "--to", "agent@c1").exits(3).holders())
                .containsExactly("agent@c1 failed");
    }

    @Test
    void anAgentThatSyncsFasterThanKeyturnLooksIsProvenAndNeverSetBack() {
        List<String> set = new CopyOnWriteArrayList<>();
        cluster.inject((call, server) -> {
            cluster.syncAll();
            if (call.path().startsWith("agent/token")) {
                set.add(call.body());
            }
            return server.apply(call);
        });

        Admin.Result done = admin.rotate("agents", "--to", "agent@c1").exits(0);

        assertThat(done.holders()).containsExactly("agent@c1 proven");
        assertThat(set).singleElement().asString().contains(api.secretOf(done.text("newAccessor")));
    }

    @Test
    void aRestoreThatConsulRefusesIsSaidLoudlyAndTheNextChangeMakesItGood() {
        RawConsul.Token other = api.token("other", "");
        admin.writes = new Tripwire(
                "after DELETE", () -> cluster.inject((call, server) -> new Reply(403, "Permission denied")));

        Admin.Result paused =
                admin.rotate("agents", "--to", "agent@*", "--trial", "1s").exits(3);

        assertThat(paused.json().at("/pause/code").asText()).isEqualTo("token-not-restored");
        cluster.inject((call, server) -> server.apply(call));
        assertThat(admin.run("token", "list").err()).contains("the old token may be gone");
        admin.rotate(other.accessor(), "--to", "run:true", "--plan").exits(0);
        assertThat(api.exists(paused.text("oldAccessor"))).isFalse();
        assertThat(admin.rotate(other.accessor(), "--to", "run:true").exits(0).err())
                .contains("the old token has been restored");
        assertThat(api.secretOf(paused.text("oldAccessor"))).isEqualTo(simulation.agentSecret.reveal());
        admin.rotation("resume", paused.text("id")).exits(0);
    }

    @Test
    void preferencesThatBreakDuringTheTrialDoNotKeepTheTokenFromBeingRestored() {
        RawConsul.Token old = api.token("app", "");
        admin.writes = new Tripwire("after DELETE", () -> {
            Io.write(admin.state().preferences(), "garbage");
            api.as(old.secret()).call("GET", "kv/x", null);
        });
        assertThat(admin.rotate("app", "--to", "run:true", "--trial", "5s")
                        .exits(1)
                        .err())
                .contains("is damaged");
        assertThat(api.exists(old.accessor())).isTrue();
    }

    @Test
    void anExpiredTokenIsNotBroughtBack() {
        Instant end = Instant.now().plusSeconds(6);
        api.token(Map.of("Description", "brief", "ExpirationTime", end.toString()));
        String id = admin.rotate("brief", "--to", "run:true").exits(0).text("id");
        await().until(() -> Instant.now().isAfter(end.plusSeconds(1)));
        assertThat(admin.rotation("rollback", id).exits(1).err()).contains("has expired");
    }

    @Test
    void aRestoreOutlastsAnErrorThatKeyturnDoesNotKnowToPass() {
        RawConsul.Token old = api.token("flaky", "");
        AtomicInteger failures = new AtomicInteger();
        cluster.inject((call, server) ->
                call.method().equals("PUT") && call.path().equals("acl/token") && failures.getAndDecrement() > 0
                        ? new SimulatedCall.Reply(500, "something new")
                        : server.apply(call));
        admin.writes = new Tripwire("after DELETE", () -> {
            failures.set(10);
            simulation.at("c1").as(old.secret()).call("GET", "kv/missed", null);
        });

        Admin.Result paused = admin.rotateByDefault("flaky", "--to", "run:true").exits(3);

        assertThat(paused.json().at("/pause/code").asText()).isEqualTo("trial-damage");
        assertThat(failures.get()).isNegative();
        assertThat(api.works(old.secret())).isTrue();
    }

    @Test
    void aRevocationWhoseDeletionFailedKillsTheTokenWhenItsLastHolderIsDismissed() {
        api.token("leaked", "");
        String accessor = admin.rotate("leaked", "--to", "run:true").exits(0).text("newAccessor");
        cluster.inject(
                (call, server) -> call.method().equals("DELETE") && call.path().startsWith("acl/token")
                        ? new SimulatedCall.Reply(500, "not now")
                        : server.apply(call));
        admin.quietly("token", "revoke", accessor, "--settle", "0s").exits(1);
        cluster.inject((call, server) -> server.apply(call));
        String id = admin.workspace().procedures().unfinished().get(0).id();

        assertThat(admin.rotation("resume", id, "--dismiss", "run:true").text("state"))
                .isEqualTo("done");

        assertThat(api.exists(accessor)).isFalse();
        admin.run("rotation", "list").exits(0);
    }

    @Test
    void aBatchEndsAndWithdrawsItsClaimWhenItsLastMemberIsResumedAlone() {
        api.token("first", "");
        api.token("second", "");
        Admin.Result paused =
                admin.rotate("first", "second", "--to", "manual:x").exits(3);
        assertThat(api.value("keyturn/rotations/" + paused.text("id"))).contains("paused");
        paused = admin.rotation("resume", paused.text("id"), "--confirm", "x").exits(3);

        admin.rotation("resume", paused.json().at("/rotations/1/id").asText(), "--confirm", "x")
                .exits(0);

        assertThat(admin.rotation("show", paused.text("id")).text("state")).isEqualTo("done");
        assertThat(api.call("GET", "kv/keyturn/rotations/" + paused.text("id"), null)
                        .status())
                .isEqualTo(404);
        admin.quietly("cluster", "remove", "simulated").exits(0);
    }
}
