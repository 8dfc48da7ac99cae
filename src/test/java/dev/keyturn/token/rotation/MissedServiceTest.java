package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.token.journal.Timeouts;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the trial makes of services, with no host access unless a test adds it. */
class MissedServiceTest extends OnSharedConsul {
    @Test
    void anIdleServiceIsNamedAndTheRotationGoesOnOnceItsHolderIsAdded() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        consul.at("c1")
                .as(old.secret())
                .put(
                        "agent/service/register",
                        Map.of("Name", "idle", "Check", Map.of("TTL", "10m", "Status", "passing", "Notes", "its own")));
        register("c2", "innocent", own.secret());

        Admin.Result paused = rotateWhileSyncing("--to", "run:true");

        assertPausedFor(paused, old, "service idle on c1 is still registered with the old token");
        assertThat(paused.err()).doesNotContain("service innocent").contains("give Keyturn host access to c1");
        assertThat(api.get("health/checks/idle")
                        .valueStream()
                        .map(check -> check.path("Type").asText() + ", "
                                + check.path("Notes").asText()))
                .containsExactly("ttl, its own");

        addLocalHosts("c1");
        try (Repeating syncing = consul.keepSyncing("s1", "c1", "c2")) {
            assertThat(admin.rotation("resume", paused.text("id"), "--to", "services@c1", "--accept", "source-unknown")
                            .exits(0)
                            .text("watched"))
                    .isEqualTo("full");
        }
        assertThat(api.exists(old.accessor())).isFalse();
        consul.at("c1").put("agent/check/fail/service:idle", "");
        await().until(() -> api.passing("idle").isEmpty());
    }

    @Test
    void soIsOneWithNoCheckAndItKeepsEveryField() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        consul.at("c1")
                .as(old.secret())
                .put(
                        "agent/service/register",
                        Map.of(
                                "Name",
                                "bare",
                                "Kind",
                                "connect-proxy",
                                "Port",
                                1,
                                "Address",
                                "10.0.0.1",
                                "Proxy",
                                Map.of("DestinationServiceName", "web")));
        await().until(() -> api.passing("bare").size() == 1);
        JsonNode before = ((ObjectNode) api.get("catalog/node/c1").at("/Services/bare")).without("ModifyIndex");

        assertPausedFor(rotateWhileSyncing("--to", "run:true"), old, "service bare on c1");

        assertThat(((ObjectNode) api.get("catalog/node/c1").at("/Services/bare")).<JsonNode>without("ModifyIndex"))
                .isEqualTo(before);
    }

    @Test
    void soIsOneWhoseCheckHasAnotherToken() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        consul.at("c1").as(old.secret()).put("agent/service/register", Map.of("Name", "split"));
        consul.at("c1")
                .put(
                        "agent/check/register",
                        Map.of("Name", "theirs", "ServiceID", "split", "TTL", "10m", "Status", "passing"));

        assertPausedFor(rotateWhileSyncing("--to", "run:true"), old, "service split on c1");
    }

    @Test
    void aBlipALockThatIsLetGoAndARemovalThatTheAgentRetriesAreNoDamage() {
        RawConsul.Token earlier = api.token("revoked earlier", WRITE_SERVICES);
        register("c1", "removed", earlier.secret());
        register("c1", "blipping", own.secret());
        revoke(earlier, "c1");
        consul.at("c1").put("agent/service/deregister/removed", "");
        api.put("catalog/deregister", Map.of("Node", "c1", "ServiceID", "removed"));
        api.token(name, "session_prefix \"\" { policy = \"write\" }\nkey_prefix \"\" { policy = \"write\" }");
        String session = consul.at("c2")
                .put("session/create", Map.of("TTL", "1s"))
                .path("ID")
                .asText();
        api.put("kv/locks/job?acquire=" + session, "");
        admin.pace = new Timeouts(
                Duration.ofSeconds(1),
                Admin.QUICK.listening(),
                Admin.QUICK.proof(),
                Admin.QUICK.patience(),
                Admin.QUICK.command());
        AtomicInteger ticks = new AtomicInteger(-1);
        admin.writes = new Tripwire("after DELETE", () -> {
            consul.at("c1").put("agent/check/fail/service:blipping", "");
            consul.forceSync("c1");
            ticks.set(0);
        });

        try (Repeating job = new Repeating(Duration.ofMillis(200), () -> {
            api.call("PUT", "session/renew/" + session, "");
            if (ticks.get() >= 0 && ticks.incrementAndGet() == 6) {
                consul.at("c1").put("agent/check/pass/service:blipping", "");
                api.put("session/destroy/" + session, "");
            }
        })) {
            admin.rotate(name, "--to", "run:true", "--trial", "5s").exits(0);
        }
        assertThat(ticks).hasValueGreaterThan(6);
    }

    @Test
    void aBusyServiceIsNamedWithoutWaitingForASync() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        register("c1", "busy", old.secret());
        AtomicInteger turns = new AtomicInteger();

        try (Repeating flapping = new Repeating(
                Duration.ofMillis(300),
                () -> consul.at("c1")
                        .put(
                                "agent/check/" + (turns.incrementAndGet() % 2 == 0 ? "pass" : "warn") + "/service:busy",
                                ""))) {
            assertPausedFor(admin.rotate(name, "--to", "run:true", "--trial", "20s"), old, "service busy on c1");
        }
    }

    @Test
    void soIsAnIdleOneWhoseAgentCannotBeReached() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        register("c1", "idle", old.secret());
        admin.run("cluster", "update", "--agent-address", "c1=:1").exits(0);
        admin.pace = Admin.withProof(Duration.ofSeconds(2));

        assertPausedFor(rotateWhileSyncing("--to", "run:true"), old, "service idle on c1");
    }

    @Test
    void aLatentGhostFromBeforeDoesNotStopTheRotation() {
        RawConsul.Token earlier = api.token("revoked earlier", WRITE_SERVICES);
        register("c1", "latent", earlier.secret());
        revoke(earlier, "c1");
        RawConsul.Token old = api.token(name, WRITE_SERVICES);

        Admin.Result done = rotateWhileSyncing("--to", "run:true").exits(0);

        assertThat(done.json().path("warnings").toString())
                .contains("ghosts before the rotation", "service latent on c1");
        assertThat(api.exists(old.accessor())).isFalse();
        assertThat(api.get("health/checks/latent").findValuesAsText("Type")).containsExactly("ttl");
    }

    @Test
    void aLockThatIsLostOnANodeWhoseLogIsNotSeenStopsTheTrial() {
        RawConsul.Token old = api.token(
                name, "session_prefix \"\" { policy = \"write\" }\nkey_prefix \"locks/\" { policy = \"write\" }");
        RawConsul holder = consul.at("c2").as(old.secret());
        admin.run("cluster", "update", "--agent-address", "c2=:1").exits(0);
        String session =
                holder.put("session/create", Map.of("TTL", "2s")).path("ID").asText();
        assertThat(holder.put("kv/locks/" + session.substring(0, 8) + "?acquire=" + session, "")
                        .asBoolean())
                .isTrue();

        try (Repeating renewing =
                new Repeating(Duration.ofMillis(300), () -> holder.call("PUT", "session/renew/" + session, ""))) {
            Admin.Result paused = admin.rotate(name, "--to", "run:true", "--trial", "30s");

            assertThat(pauseCode(paused)).isEqualTo("trial-damage");
            assertThat(paused.err()).contains("a process on c2 lost its lock on locks/");
        }
        assertThat(api.secretOf(old.accessor())).isEqualTo(old.secret());
    }

    @ParameterizedTest
    @ValueSource(strings = {"rollback --trial=0s", "forget --force"})
    void markersThatACrashLeftAreRemoved(String command) {
        register("c1", "idle", api.token(name, WRITE_SERVICES).secret());
        admin.writes = Crash.at("after PUT /v1/txn");
        assertThatThrownBy(() -> admin.rotate(name, "--to", "run:true", "--trial", "20s"))
                .isInstanceOf(Crash.class);
        assertThat(api.markers()).as("on the service and on its check").hasSize(2);

        admin.rotation(
                        command.replaceFirst(" .*", ""),
                        admin.workspace().rotations().records().all().get(0).id(),
                        command.replaceFirst(".* ", ""))
                .exits(0);

        assertThat(api.markers()).isEmpty();
    }

    /** With the default trial, on agents that sync sooner than they would by themselves. */
    private Admin.Result rotateWhileSyncing(String... holders) {
        try (Repeating syncing = consul.keepSyncing("s1", "c1", "c2")) {
            return admin.run(Stream.concat(Stream.of("token", "rotate", name, "--yes", "--json"), Stream.of(holders))
                    .toArray(String[]::new));
        }
    }

    private void assertPausedFor(Admin.Result paused, RawConsul.Token old, String words) {
        assertThat(pauseCode(paused)).isEqualTo("trial-damage");
        assertThat(paused.json().at("/pause/message").asText())
                .contains(words)
                .endsWith("the old token has been restored");
        assertThat(paused.json().at("/pause/missed").toString()).isEqualTo("[\"services@c1\"]");
        assertThat(api.secretOf(old.accessor())).isEqualTo(old.secret());
        assertThat(api.markers()).isEmpty();
    }
}
