package dev.keyturn.token.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Tripwire;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A revocation finds its holders, and stays open until each is served or dismissed. */
class RevokedHoldersTest extends OnSharedConsul {
    @Test
    void theAgentsDefaultTokenIsFoundAndServedWithNoHostAccess() {
        RawConsul.Token old = api.token(name, RealConsul.AGENT_RULES);
        Stream.of("s1", "c1").forEach(node -> consul.setSlot(node, "default", old.secret()));

        Admin.Result done = revoke(name).exits(3);

        assertThat(done.text("state")).isEqualTo("done");
        assertThat(done.holders()).containsExactly("agent@c1:default proven", "agent@s1:default proven");
        assertThat(done.json().path("errors").toString()).contains("no host access");
        assertThat(List.of(consul.slot("s1", "default"), consul.slot("c1", "default")))
                .containsOnly(newSecret(done));
        assertThat(Stream.of("s1", "c1")).allMatch(consul::answersDns);
        assertThat(api.exists(old.accessor())).isFalse();
    }

    @Test
    void aDefaultSlotThatWasNotSeenInTimeWaitsForAPerson() {
        RawConsul.Token old = api.token(name, RealConsul.AGENT_RULES);
        admin.writes = new Tripwire("before DELETE", () -> consul.setSlot("c2", "default", old.secret()));

        Admin.Result open = revoke(name);

        assertThat(pauseCode(open)).isEqualTo("successor-undelivered");
        assertThat(missed(open)).containsExactly("agent@c2:default");
        Admin.Result done = admin.rotation("resume", open.text("id"), "--to", "agent@c2:default");
        assertThat(done.holders()).containsExactly("agent@c2:default proven");
        assertThat(consul.answersDns("c2")).isTrue();
    }

    @Test
    void withNoHolderItIsNotGreenAndStillTakesOneLater() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        addLocalHosts("*");

        Admin.Result revoked = revoke(name).exits(3);

        assertThat(revoked.json().path("errors").toString()).contains("none is remembered and none was found");
        for (String holder : List.of("first", "second")) {
            Path file = admin.file(holder, old.secret());
            Admin.Result done = admin.rotation("resume", revoked.text("id"), "--to", "file:" + file)
                    .exits(0);
            assertThat(file).hasContent(newSecret(done));
        }
    }

    @Test
    void aPlaceThatTheThiefMayHavePlantedGetsNothingUnlessItIsNamed() {
        RawConsul.Token old = consul.agentToken(name, "c1");
        String planted = "planted/" + old.accessor();
        String real = "real/" + old.accessor();
        Stream.of(planted, real).forEach(key -> api.put("kv/" + key, old.secret()));
        addLocalHosts("*");

        Admin.Result open = revoke(name);

        assertThat(pauseCode(open)).isEqualTo("holder-uncovered");
        assertThat(open.holders()).containsExactly("agent@c1 proven");
        assertThat(missed(open)).containsExactly("kv:" + planted, "kv:" + real);
        assertThat(missed(admin.rotation("resume", open.text("id")))).hasSize(2);
        assertThat(missed(admin.rotation("resume", open.text("id"), "--to", "kv:" + real)))
                .containsExactly("kv:" + planted);
        Admin.Result done = admin.rotation("resume", open.text("id"), "--dismiss", "kv:" + planted)
                .exits(0);
        assertThat(List.of(api.value(planted), api.value(real))).containsExactly(old.secret(), newSecret(done));
    }

    @Test
    void dismissingEveryHolderEndsItWithNoSuccessor() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        api.put("kv/planted/" + old.accessor(), old.secret());
        addLocalHosts("*");
        String id = revoke(name).exits(3).text("id");

        assertThat(admin.rotation("resume", id, "--dismiss", "kv:planted/" + old.accessor())
                        .exits(0)
                        .text("state"))
                .isEqualTo("done");
        assertThat(api.accessorsDescribed(name)).isEmpty();
    }

    @Test
    void aServiceFromAConfigurationFileIsAGhostUntilItsAgentHasBeenReloaded() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        Path file = consul.file("c1-own.hcl");
        String settings = Io.read(file);
        try {
            Io.write(
                    file,
                    settings + "service { name = \"filed\", token = \"" + old.secret()
                            + "\", check { ttl = \"10m\", status = \"passing\" } }\n");
            consul.at("c1").put("agent/reload", "");
            await().until(() -> api.passing("filed").size() == 1);
            addLocalHosts("*");
            Admin.Result open = revoke(name, "--no-successor");
            assertThat(pauseCode(open)).isEqualTo("successor-undelivered");
            assertThat(open.json().path("ghosts").findValuesAsText("serviceId")).containsExactly("filed");

            admin.writes = new Tripwire("before PUT /v1/agent/reload", () -> {
                throw new KeyturnException(ErrorCode.RELOAD_FAILED, "the agent is busy", "");
            });
            Admin.Result unloaded = admin.rotation(
                    "resume", open.text("id"), "--to", "file@c1:" + file, "--accept", "reload-resets-checks");
            assertThat(pauseCode(unloaded)).isEqualTo("holder-failed");
            assertThat(file).content().contains(newSecret(unloaded));
            assertThat(ghosts().exits(3).json().path("ghosts").findValuesAsText("serviceId"))
                    .containsExactly("filed");

            admin.rotation("resume", open.text("id")).exits(0);
            consul.at("c1").put("agent/check/fail/service:filed", "");
            await().until(() -> api.passing("filed").isEmpty());
            ghosts().exits(0);
        } finally {
            Io.write(file, settings);
            consul.at("c1").put("agent/reload", "");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aManagementTokensSuccessorIsNotPutIntoAnAgentsSlotUnseen(boolean hostAccess) {
        api.managementToken(name);
        String before = consul.slot("c1", "agent");
        if (hostAccess) {
            addLocalHosts("*");
        }

        Admin.Result revoked = revoke(name, "--to", "agent@c1").exits(3);
        Admin.Result blocked =
                admin.rotation("resume", revoked.text("id"), "--to", "agent@c1").exits(3);

        assertThat(Stream.of(revoked, blocked))
                .allSatisfy(each -> assertThat(each.blockers()).containsExactly("slot-holds-other-token"));
        assertThat(blocked.err()).contains("Set the agent token of c1");
        assertThat(consul.slot("c1", "agent")).isEqualTo(before);
        assertThat(api.accessorsDescribed(name)).isEmpty();
    }

    private static List<String> missed(Admin.Result paused) {
        return paused.exits(3)
                .json()
                .at("/pause/missed")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    private Admin.Result ghosts() {
        return admin.run("ghosts", "scan", "--settle", "0s", "--json");
    }

    private Admin.Result revoke(String... more) {
        return admin.quietly(Stream.concat(Stream.of("token", "revoke", "--settle", "0s"), Stream.of(more))
                .toArray(String[]::new));
    }

    @Test
    void aServiceThatTheThiefMayHaveRegisteredIsNamedWithItsAddress() {
        RawConsul.Token leaked = api.token(name, WRITE_SERVICES);
        consul.at("c1")
                .as(leaked.secret())
                .put(
                        "agent/service/register",
                        Map.of("ID", "web-2", "Name", "web", "Address", "127.0.0.66", "Port", 80));
        addLocalHosts("*");

        Admin.Result revoked =
                admin.quietly("token", "revoke", name, "--settle", "0s").exits(3);

        assertThat(revoked.json().path("warnings").toString())
                .contains("web-2 at 127.0.0.66:80 on c1", "may be the intruder's");
        assertThat(revoked.err()).containsSubsequence("web-2 at 127.0.0.66:80", "Issuing the new token");
    }
}
