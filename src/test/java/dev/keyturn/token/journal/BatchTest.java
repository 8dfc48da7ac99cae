package dev.keyturn.token.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Answers;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Ports;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Tripwire;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Five real agents with a token each, of which a5 is dead. */
@RealServers
class BatchTest {
    private static final List<String> AGENTS = List.of("a1", "a2", "a3", "a4", "a5");
    private static final List<String> LIVE = AGENTS.subList(0, 4);
    private static RealConsul consul;

    @RegisterExtension
    final Admin admin = new Admin();

    private final Map<String, RawConsul.Token> old = new TreeMap<>();
    private RawConsul api;

    @BeforeAll
    static void start() {
        consul = new RealConsul().server("s1", "bootstrap = true").ready();
        AGENTS.forEach(name -> consul.client(name, ""));
        consul.joined().kill("a5");
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(consul).ifPresent(RealConsul::close);
    }

    @BeforeEach
    void giveEachItsOwn() {
        api = consul.admin();
        AGENTS.forEach(
                node -> api.accessorsDescribed("own " + node).forEach(accessor -> api.delete("acl/token/" + accessor)));
        AGENTS.forEach(node -> old.put(node, ownToken(node)));
        LIVE.forEach(node -> consul.setSlot(node, "agent", old.get(node).secret()));
        admin.connect(consul);
    }

    @Test
    @Exhaustive
    void aBatchThatIsKilledMidwayIsResumedAndRolledBackAsAWhole() {
        LIVE.forEach(node -> admin.file(node + ".token", old.get(node).secret()));
        String[] rotate = {
            "token",
            "rotate",
            "--agents",
            "a*",
            "--wave",
            "2",
            "--trial",
            "1s",
            "--yes",
            "--json",
            "--to",
            "file:" + admin.path("{node}.token"),
            "--skip",
            "1"
        };
        admin.file("a5.token", old.get("a5").secret());
        assertThat(admin.run(Arrays.copyOf(rotate, rotate.length - 2)).exits(3).blockers())
                .containsExactly("too-many-dead");

        Process process = admin.spawn(rotate);
        await().atMost(Duration.ofSeconds(90))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> !api.works(old.get("a2").secret()));
        process.destroyForcibly().onExit().join();
        Admin.Result listed = admin.run("rotation", "list", "--json");
        String id = listed.json().at("/rotations/0/id").asText();
        assertThat(listed.json().path("rotations")).hasSize(1);
        assertThat(listed.err()).contains("unfinished batch " + id, "may be gone");
        assertThat(listed.json().at("/rotations/0/rotations").findValuesAsText("state"))
                .containsExactly("done", "trial", "trial", "issuing");
        Admin.Result done = admin.rotation("resume", id).exits(3);

        assertThat(done.text("kind") + " " + done.text("state")).isEqualTo("batch done");
        assertThat(done.json().path("skipped").findValuesAsText("accessor"))
                .containsExactly(old.get("a5").accessor());
        assertThat(done.json().path("rotations").findValuesAsText("wave")).containsExactly("1", "2", "2", "3");
        assertThat(done.json().at("/rotations/2/notes").toString()).contains("shared the trial");
        for (String node : LIVE) {
            List<String> successors = api.accessorsDescribed("own " + node);
            assertThat(successors).hasSize(1).doesNotContain(old.get(node).accessor());
            assertThat(List.of(consul.slot(node, "agent"), Io.read(admin.path(node + ".token"))))
                    .containsOnly(api.secretOf(successors.get(0)));
        }
        assertThat(api.works(old.get("a5").secret())).isTrue();
        assertThat(api.accessorsDescribed("own a5")).hasSize(1);

        assertThat(admin.rotation("rollback", id, "--trial", "0s").text("state"))
                .isEqualTo("rolled-back");
        assertAllHaveTheOld();
        assertThat(api.markers()).isEmpty();
    }

    @Test
    void anAgentWhoseTokenIsInDoubtIsAskedAboutUnlessItsDiskTells() {
        RawConsul.Token twin = ownToken("a1");
        consul.setSlot("a3", "agent", old.get("a2").secret());

        assertThat(batch("--agents", "a1,s1").exits(3).blockers())
                .containsExactly("agent-token-ambiguous", "agent-token-unknown");
        assertThat(oldAccessors(batch("--agents", "a1", "--plan", "--own", "a1=" + twin.accessor())
                        .exits(0)))
                .containsExactly(twin.accessor());
        admin.prompt = new Answers("1");
        Admin.Result asked =
                admin.run("token", "rotate", "--agents", "a1", "--plan").exits(0);
        assertThat(asked.err()).contains(old.get("a1").accessor(), twin.accessor());
        assertThat(asked.out())
                .contains(asked.err().replaceFirst("(?s).*?  1  (\\S+).*", "$1") + " (own a1) to agent@a1");
        admin.run("host", "add", "*", "--local").exits(0);

        assertThat(oldAccessors(batch("--agents", "a1", "--plan").exits(0)))
                .containsExactly(old.get("a1").accessor());
        assertThat(batch("--agents", "a2").exits(3).blockers()).contains("token-shared");
        assertThat(batch(old.get("a1").accessor(), twin.accessor(), "--to", "agent@a1")
                        .exits(3)
                        .blockers())
                .containsExactly("slot-holds-other-token", "holder-conflict");
        assertThat(admin.run("rotation", "list", "--json").json().path("rotations"))
                .isEmpty();
    }

    @Test
    void aCanaryThatFailsStopsTheRestAndTheBatchGoesOnOnceItIsMended() {
        Admin.Result paused = batch(
                        "--agents",
                        "a1,a2,a3",
                        "--to",
                        "run:test -e " + admin.path("mended") + " && echo {node} >> " + admin.path("ran"))
                .exits(3);

        assertThat(paused.json().path("rotations").findValuesAsText("state"))
                .containsExactly("paused", "issuing", "issuing");
        assertThat(api.accessorsDescribed("own a2")).hasSize(1);
        assertThat(admin.rotate(old.get("a2").accessor(), "--to", "agent@a2")
                        .exits(3)
                        .blockers())
                .containsExactly("already-rotating");
        admin.file("mended", "");
        admin.rotation("resume", paused.text("id")).exits(0);
        assertThat(Io.read(admin.path("ran")).lines()).containsExactlyInAnyOrder("a1", "a2", "a3");

        admin.clock.advance(Duration.ofDays(2));
        Admin.Result byAge = batch("--older-than", "1d", "--plan").exits(0);
        assertThat(byAge.holders())
                .contains("agent@a1 pending", "agent@a2 pending", "agent@a3 pending", "keyturn pending");
        assertThat(byAge.json().path("skipped").toString()).contains("own a4", "no holder is known");
    }

    @Test
    void aMemberThatIsForgottenStaysOnTheBatchsList() {
        Admin.Result paused =
                batch("--agents", "a1,a2", "--to", "run:test {node} = a1").exits(3);
        JsonNode member = paused.json().at("/rotations/1");

        admin.rotation("forget", member.path("id").asText()).exits(0);

        assertThat(admin.rotation("resume", paused.text("id"))
                        .exits(3)
                        .json()
                        .path("skipped")
                        .toString())
                .contains(old.get("a2").accessor(), member.path("newAccessor").asText());
    }

    @Test
    void aNodeThatIsLostAfterThePlanCanBeSkippedAlthoughItsFileWasServed() {
        Stream.of("a1", "a2")
                .forEach(node -> admin.file(node + ".token", old.get(node).secret()));
        String id = batch(
                        "--agents",
                        "a1,a2",
                        "--to",
                        "file:" + admin.path("{node}.token"),
                        "--to",
                        "run:test -e " + admin.path("go") + " # {node}")
                .exits(3)
                .text("id");
        admin.run("cluster", "update", "--agent-address", "a2=:" + Ports.next()).exits(0);
        admin.file("go", "");
        assertThat(admin.rotation("resume", id).exits(3).text("state")).isEqualTo("paused");
        assertThat(Io.read(admin.path("a2.token"))).isNotEqualTo(old.get("a2").secret());

        Admin.Result done = admin.rotation("resume", id, "--skip", "1").exits(3);

        assertThat(done.text("state")).isEqualTo("done");
        assertThat(done.json().path("skipped").findValuesAsText("node")).containsExactly("a2");
        assertThat(api.accessorsDescribed("own a2"))
                .containsExactly(old.get("a2").accessor());
        assertThat(List.of(Io.read(admin.path("a2.token")), consul.slot("a2", "agent")))
                .containsOnly(old.get("a2").secret());
    }

    @Test
    void damageInAWavesTrialRestoresAllItsTokensAndARollbackUndoesEveryWave() {
        api.put(
                "acl/policy/"
                        + api.read(old.get("a3").accessor())
                                .at("/Policies/0/ID")
                                .asText(),
                Map.of(
                        "Name",
                        "billing-" + old.get("a3").accessor(),
                        "Rules",
                        "node \"a3\" { policy = \"write\" }\nservice \"billing\" { policy = \"write\" }"));
        await().until(() -> consul.at("a3")
                        .as(old.get("a3").secret())
                        .call(
                                "PUT",
                                "agent/service/register",
                                Map.of("Name", "billing", "Check", Map.of("TTL", "10m", "Status", "passing")))
                        .status()
                == 200);
        try (Repeating reports = new Repeating(
                Duration.ofMillis(500),
                () -> consul.at("a3").as(old.get("a3").secret()).call("PUT", "agent/check/pass/service:billing", ""))) {
            String canary = batch("--agents", "a1,a2,a3", "--to", "manual:{node}")
                    .exits(3)
                    .text("id");
            assertThat(admin.rotation("resume", canary, "--confirm", "a1")
                            .exits(3)
                            .json()
                            .path("rotations")
                            .findValuesAsText("state"))
                    .containsExactly("done", "paused", "paused");

            Admin.Result paused = admin.rotation(
                            "resume", canary, "--confirm", "a2", "--confirm", "a3", "--trial", "20s")
                    .exits(3);

            assertThat(paused.json().at("/pause/code").asText()).isEqualTo("trial-damage");
            assertThat(Stream.of("a1", "a2", "a3")
                            .map(node -> api.works(old.get(node).secret())))
                    .containsExactly(false, true, true);
            admin.rotation("rollback", canary, "--trial", "0s").exits(3);
            admin.rotation("resume", canary, "--confirm", "a2", "--confirm", "a3")
                    .exits(3);
            assertThat(admin.rotation("resume", canary, "--confirm", "a1", "--trial", "0s")
                            .exits(0)
                            .text("state"))
                    .isEqualTo("rolled-back");
        } finally {
            consul.clearRegistrations("a3");
        }
        assertAllHaveTheOld();
    }

    @Test
    void anAgentThatDiesAfterThePlanIsSkippedWithinTheLimit() {
        admin.writes = new Tripwire("after DELETE /v1/acl/token", () -> consul.kill("a4"));
        try {
            Admin.Result done = batch("--agents", "a1,a2,a4", "--skip", "1").exits(3);

            assertThat(done.json().path("rotations").findValuesAsText("state"))
                    .containsExactly("done", "done", "rolled-back");
            assertThat(done.json().path("skipped").findValuesAsText("node")).containsExactly("a4");
            assertThat(api.accessorsDescribed("own a4"))
                    .containsExactly(old.get("a4").accessor());
        } finally {
            consul.start("a4");
            await().atMost(Duration.ofSeconds(60))
                    .ignoreExceptions()
                    .until(() -> consul.at("a4").works(old.get("a4").secret())
                            && api.get("health/node/a4")
                                    .findValuesAsText("Status")
                                    .equals(List.of("passing")));
        }
    }

    private void assertAllHaveTheOld() {
        for (String node : LIVE) {
            assertThat(api.accessorsDescribed("own " + node))
                    .containsExactly(old.get(node).accessor());
            assertThat(consul.slot(node, "agent")).isEqualTo(old.get(node).secret());
        }
    }

    private RawConsul.Token ownToken(String node) {
        return api.token(
                "own " + node,
                "node \"" + node + "\" { policy = \"write\" }\nservice_prefix \"\" { policy = \"read\" }");
    }

    private Admin.Result batch(String... more) {
        return admin.quietly(Stream.concat(Stream.of("token", "rotate", "--trial", "0s"), Stream.of(more))
                .toArray(String[]::new));
    }

    private static List<String> oldAccessors(Admin.Result plan) {
        return plan.json().path("rotations").findValuesAsText("oldAccessor");
    }
}
