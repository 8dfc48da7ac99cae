package dev.keyturn.token.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.app.Workspace;
import dev.keyturn.base.Cancellation;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Tripwire;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.RotationRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TrialTest extends OnSharedConsul {

    @Test
    void anAgentThatWasMissedRestoresTheTokenAndCanBeAdded() {
        RawConsul.Token old = consul.agentToken(name, "c1", "c2");
        admin.writes = new Tripwire("after DELETE", () -> consul.forceSync("c2"));
        Admin.Result paused = admin.rotate(name, "--to", "agent@c1", "--trial", "30s");

        assertThat(pauseCode(paused)).isEqualTo("trial-damage");
        assertThat(paused.err()).contains("c2 logged", "ACL not found", "the old token has been restored");
        assertThat(api.secretOf(old.accessor())).isEqualTo(old.secret());
        assertThat(api.markers()).isEmpty();

        admin.rotation("resume", paused.text("id"), "--to", "agent@c2", "--trial", "1s")
                .exits(0);
        assertThat(consul.slot("c2", "agent")).isEqualTo(newSecret(paused));
        assertThat(api.exists(old.accessor())).isFalse();
    }

    @Test
    void aBlockedCheckUpdateIsDamageAgainAfterAResume() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        register("c1", "busy", old.secret());
        admin.writes = new Tripwire("after DELETE", () -> setStatus("busy", "fail"));
        Admin.Result paused = admin.rotate(name, "--to", "run:true", "--trial", "20s");
        assertThat(pauseCode(paused)).isEqualTo("trial-damage");
        assertThat(paused.err()).contains("blocked by ACLs: service:busy", "may have registered busy");

        // The catalog is still stale from the first trial, which must not excuse the service in the second.
        // If the catalog has caught up, the failing check pauses it before the deletion.
        admin.writes = Crash.watching(moment -> {
            if (moment.startsWith("after DELETE")) {
                setStatus("busy", "warn");
            }
        });
        assertThat(pauseCode(admin.rotation("resume", paused.text("id")))).isEqualTo("trial-damage");
        assertThat(api.exists(old.accessor())).isTrue();
    }

    @Test
    void aCheckThatTurnsCriticalStopsTheTrialUntilItIsAcceptedAsUnrelated() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        register("c1", "flaky", own.secret());
        admin.writes = new Tripwire("after DELETE", () -> setStatus("flaky", "fail"));
        Admin.Result paused = admin.rotate(name, "--to", "run:true", "--trial", "20s");
        assertThat(paused.exits(3).err()).contains("check service:flaky on c1 turned critical");
        assertThat(api.exists(old.accessor())).isTrue();

        setStatus("flaky", "pass");
        admin.writes = new Tripwire("after DELETE", () -> setStatus("flaky", "fail"));
        admin.rotation("resume", paused.text("id"), "--accept", "trial-damage", "--trial", "2s")
                .exits(0);
        assertThat(api.exists(old.accessor())).isFalse();
    }

    @Test
    void anOldGhostAndAFailingCheckDoNotStopATrialThatLastsUntilEveryAgentHasSynced() {
        RawConsul.Token dead = api.token("revoked earlier", WRITE_SERVICES);
        register("c1", "ghost", dead.secret());
        register("c1", "down", own.secret());
        api.delete("acl/token/" + dead.accessor());
        setStatus("ghost", "fail");
        setStatus("down", "fail");
        api.token(name, READ_KEYS);
        Workspace workspace = admin.workspace();
        List<String> statuses = new ArrayList<>();
        RotationPlan plan =
                workspace.tokens().plan("lab", RotationRequest.of(name, List.of(Holder.parse("run:true")), null));
        Rotation rotation = (Rotation) workspace
                .procedures()
                .start(
                        plan,
                        Resumption.AS_IT_IS,
                        new ProgressListener() {
                            @Override
                            public void doing(String status) {
                                if (status.startsWith("Watching")
                                        && statuses.stream().noneMatch(earlier -> earlier.startsWith("Watching"))) {
                                    List.of("s1", "c1", "c2").forEach(consul::forceSync);
                                }
                                statuses.add(status);
                            }
                        },
                        Cancellation.never())
                .journal();
        assertThat(rotation.pause()).isNull();
        assertThat(rotation.unchecked()).isEmpty();
        assertThat(rotation.coverage()).isEqualTo(Rotation.Coverage.FULL);
        assertThat(statuses).last().asString().contains("3 of 3 agents synced");
        assertThat(api.accessorsDescribed(name))
                .containsExactly(rotation.successor().accessor());
    }

    @Test
    void lookingForAnotherTokensHoldersDuringATrialIsNoDamage() {
        api.token(name, READ_KEYS);
        admin.writes = new Tripwire("after DELETE", () -> admin.run("token", "holders", own.accessor()));
        admin.rotate(name, "--to", "run:true", "--trial", "2s").exits(0);
    }

    @Test
    void aBlockingQueryThatHasEndedIsNoDamageAndOneThatGoesOnIs() {
        register("c1", "watched", own.secret());
        RawConsul.Token gone = api.token(name, RealConsul.AGENT_RULES);
        RawConsul.Token staying = api.token("missed " + name, RealConsul.AGENT_RULES);
        String query = "health/service/watched?index=1&wait=100ms";
        consul.at("c1").as(gone.secret()).get(query);

        admin.rotate(gone.accessor(), "--to", "run:true", "--trial", "2s").exits(0);

        try (Repeating client = new Repeating(
                Duration.ofMillis(100),
                () -> consul.at("c1").as(staying.secret()).call("GET", query.replace("100ms", "2s"), null))) {
            assertThat(admin.rotate(staying.accessor(), "--to", "run:true", "--trial", "20s")
                            .exits(3)
                            .err())
                    .contains("refused GET /v1/health/service/watched");
        }
    }

    @Test
    void aShortTrialSaysWhatItCouldNotCheck() {
        api.token(name, READ_KEYS);
        assertThat(admin.rotate(name, "--to", "run:true", "--trial", "300ms")
                        .exits(0)
                        .json()
                        .path("warnings")
                        .toString())
                .contains("no sync came during the trial", "agents cache a token for 2s");
        assertThat(admin.run("report", "--format", "csv").out().lines())
                .filteredOn(line -> line.contains("agents cache a token for 2s"))
                .singleElement(STRING)
                .contains("not-checked");
    }

    @Test
    void aSignalRestoresTheTokenAndNobodyElseCanDriveMeanwhile() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Process keyturn = inTrial(old);
        String id = admin.workspace().rotations().records().all().get(0).id();
        assertThat(admin.rotation("rollback", id).exits(1).err()).contains("being driven by another Keyturn");
        assertThat(admin.run(
                                "preferences",
                                "passphrase",
                                "--new-passphrase-file",
                                admin.file("next", "next").toString())
                        .exits(1)
                        .err())
                .contains("is running");
        keyturn.destroy();
        assertThat(pauseCode(admin.finish(keyturn))).isEqualTo("stopped");
        assertThat(api.secretOf(old.accessor())).isEqualTo(old.secret());
    }

    @Test
    void afterKillNineACommandThatReadsMentionsItAndOneThatMayChangeRestoresTheTokenFirst() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        admin.finish(inTrial(old).destroyForcibly());
        JsonNode left = admin.run("rotation", "list", "--json").json().at("/rotations/0");
        assertThat(left.path("state").asText()).isEqualTo("trial");
        assertThat(admin.run("token", "list").err()).contains("was interrupted, and the old token may be gone");

        assertThat(api.exists(old.accessor())).isFalse();

        assertThat(admin.run("cluster", "check").err()).contains("was interrupted; the old token has been restored");

        assertThat(api.secretOf(old.accessor())).isEqualTo(old.secret());
        assertThat(api.markers()).isEmpty();
        admin.rotation("resume", left.path("id").asText(), "--trial", "1s").exits(0);

        assertThat(api.accessorsDescribed(name))
                .containsExactly(left.path("newAccessor").asText());
    }

    /** The real program, once it has deleted the token and placed a marker. */
    private Process inTrial(RawConsul.Token old) {
        Process keyturn = admin.spawn("token", "rotate", name, "--to", "run:true", "--trial", "6s", "--yes", "--json");
        await().atMost(Duration.ofSeconds(60))
                .until(() -> !api.exists(old.accessor()) && !api.markers().isEmpty());
        return keyturn;
    }

    private void setStatus(String service, String verb) {
        consul.at("c1").put("agent/check/" + verb + "/service:" + service, "");
    }
}
