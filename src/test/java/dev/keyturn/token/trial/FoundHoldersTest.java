package dev.keyturn.token.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.token.rotation.Rotations;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What Keyturn finds is served by default, and blocks a plan that leaves it out. */
class FoundHoldersTest extends OnSharedConsul {
    @Test
    void aPreparedQueryAKeyAndADefaultSlotAreServedUnnamedAndBlockWhenLeftOut() {
        RawConsul.Token old = api.token(name, RealConsul.AGENT_RULES);
        String query = api.call(
                        "POST",
                        "query",
                        Map.of(
                                "Name",
                                old.accessor().replace("-", ""),
                                "Token",
                                old.secret(),
                                "DNS",
                                Map.of("TTL", "9s"),
                                "Service",
                                Map.of("Service", "consul", "OnlyPassing", true, "Failover", Map.of("NearestN", 2))))
                .json()
                .path("ID")
                .asText();
        JsonNode before = definitionOf(query);
        String key = "found/" + old.accessor();
        api.put("kv/" + key, "token=" + old.secret());
        consul.setSlot("c1", "default", old.secret());

        Admin.Result blocked = admin.rotate(name, "--to", "kv:" + key).exits(3);
        assertThat(blocked.blockers()).containsExactly("holder-uncovered");
        assertThat(blocked.err()).contains("query:" + query, "agent@c1:default");

        Admin.Result done = admin.rotate(name).exits(0);
        assertThat(done.holders())
                .containsExactly(
                        "kv:" + key + " delivered", "query:" + query + " delivered", "agent@c1:default proven");
        assertThat(api.as("").get("query/" + query + "/execute").path("Nodes")).hasSize(1);
        assertThat(api.get("query/" + query).at("/0/Token").asText()).isEqualTo(newSecret(done));
        assertThat(definitionOf(query)).isEqualTo(before);

        admin.rotation("rollback", done.text("id")).exits(0);
        assertThat(api.get("query/" + query).at("/0/Token").asText()).isEqualTo(old.secret());
        api.delete("query/" + query);
    }

    @Test
    void aBatchOfAgentsServesTheirConfigurationFilesAndStartsWithAClient() {
        Map<String, String> files = new HashMap<>();
        try {
            for (String node : List.of("s1", "c1")) {
                RawConsul.Token token = consul.agentToken(name + node, node);
                Path file = consul.file(node + "-own.hcl");
                files.put(node, Io.read(file));
                Io.write(file, files.get(node) + "acl { tokens { agent = \"" + token.secret() + "\" } }\n");
            }
            addLocalHosts("*");

            Admin.Result done = admin.quietly("token", "rotate", "--agents", "s1,c1", "--trial", "0s")
                    .exits(0);

            assertThat(done.json().path("rotations").findValuesAsText("description"))
                    .containsExactly(name + "c1", name + "s1");
            for (String node : files.keySet()) {
                assertThat(api.works(consul.slot(node, "agent"))).isTrue();
                assertThat(consul.file(node + "-own.hcl")).content().contains(consul.slot(node, "agent"));
            }
        } finally {
            files.forEach((node, text) -> Io.write(consul.file(node + "-own.hcl"), text));
        }
    }

    @Test
    void aBatchByAgeTakesATokenThatWasNeverRotatedIfItsHoldersAreFound() {
        RawConsul.Token found = consul.agentToken(name, "c2");
        RawConsul.Token lost = api.token("lost " + name, READ_KEYS);
        addLocalHosts("*");
        admin.clock.advance(Duration.ofDays(100));

        JsonNode plan = admin.quietly("token", "rotate", "--older-than", "90d", "--plan")
                .json();

        assertThat(plan.path("rotations")
                        .valueStream()
                        .filter(each -> each.path("oldAccessor").asText().equals(found.accessor())))
                .singleElement()
                .satisfies(rotation -> assertThat(rotation.path("holders").findValuesAsText("holder"))
                        .containsExactly("agent@c2"));
        assertThat(plan.path("skipped").findValuesAsText("accessor"))
                .contains(lost.accessor())
                .doesNotContain(found.accessor());
    }

    @Test
    void aServiceWhoseRegistrarIsUnknownBlocksUntilAHolderShowsWhereItKeepsTheToken() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        register("c1", "deployed", old.secret());
        addLocalHosts("c1");
        Path vault = admin.file("vault-entry", old.secret());

        assertThat(admin.rotate(name).exits(3).blockers()).containsExactly("source-unknown");

        api.put("kv/backup/" + name.replace(' ', '-'), old.secret());
        Admin.Result stray = admin.rotate(name).exits(3);
        assertThat(stray.blockers()).containsExactly("source-unknown");
        assertThat(stray.err()).contains("if it reads it from kv:backup/", "name that as a holder (--also");
        api.delete("kv/backup/" + name.replace(' ', '-'));

        admin.rotate(name, "--to", "services@c1", "--to", "file:" + vault).exits(0);
        consul.at("c1").as(Io.read(vault)).register("deployed");
        assertThat(api.exists(old.accessor())).isFalse();
    }

    @Test
    void aSlotWithAnotherTokenBlocksAndGetsItsOwnBackInARollback() {
        RawConsul.Token old = consul.agentToken(name, "c1");
        RawConsul.Token other = consul.agentToken("other " + name, "c2");
        admin.neverLeak(other.secret());
        addLocalHosts("*");

        Admin.Result blocked = admin.rotate(name, "--to", "agent@c*").exits(3);
        assertThat(blocked.blockers()).containsExactly("slot-holds-other-token");
        assertThat(blocked.err()).contains("the agent slot of c2 has another token, " + other.accessor());

        Admin.Result done = admin.rotate(
                        name, "--to", "agent@c*", "--to", "agent@c2:default", "--accept", "slot-holds-other-token")
                .exits(0);
        assertThat(consul.slot("c2", "agent")).isEqualTo(newSecret(done));

        admin.rotation("rollback", done.text("id")).exits(0);
        assertThat(List.of(consul.slot("c1", "agent"), consul.slot("c2", "agent"), consul.slot("c2", "default")))
                .containsExactly(old.secret(), other.secret(), "");
        assertThat(admin.rotate(name, "--plan").exits(0).holders()).containsExactly("agent@c1 pending");
    }

    @Test
    void theHoldersThatWereTypedAreRememberedAfterARollbackAndBlockWhenLeftOut() {
        Path file = admin.file("app.token", api.token(name, READ_KEYS).secret());
        String id = admin.rotate(name, "--to", "file:" + file, "--to", "manual:ci")
                .exits(3)
                .text("id");

        admin.rotation("rollback", id).exits(0);

        assertThat(admin.rotate(name, "--plan").exits(0).holders())
                .containsExactly("file:" + file + " pending", "manual:ci pending");
        assertThat(admin.rotate(name, "--to", "manual:ci").exits(3).blockers()).containsExactly("holder-uncovered");
    }

    @Test
    void aCopyThatAppearsDuringAPauseKeepsTheTokenUntilItIsServedOrDismissed() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String id = admin.rotate(name, "--to", "manual:ci").exits(3).text("id");
        String wanted = "late/" + old.accessor();
        String backup = "backup/" + old.accessor();
        Stream.of(wanted, backup).forEach(key -> api.put("kv/" + key, old.secret()));

        Admin.Result paused = admin.rotation("resume", id, "--confirm", "ci");
        assertThat(pauseCode(paused)).isEqualTo("holder-uncovered");
        assertThat(api.works(old.secret())).isTrue();
        admin.rotation("resume", id, "--dismiss", "kv:mistyped").exits(2);

        assertThat(admin.rotation("resume", id, "--to", "kv:" + wanted, "--plan")
                        .exits(0)
                        .json()
                        .path("steps")
                        .toString())
                .contains("Replace the secret in the KV value " + wanted);
        assertThat(api.value(wanted)).isEqualTo(old.secret());

        Admin.Result done = admin.rotation("resume", id, "--to", "kv:" + wanted, "--dismiss", "kv:" + backup)
                .exits(0);
        assertThat(List.of(api.value(wanted), api.value(backup))).containsExactly(newSecret(done), old.secret());
    }

    @Test
    void aHolderThatIsAddedAtAPauseIsBlockedLikeAnyOther() {
        RawConsul.Token old = api.token(
                name,
                WRITE_SERVICES + RealConsul.AGENT_RULES.lines().findFirst().orElseThrow());
        String before = consul.slot("c2", "agent");
        addLocalHosts("*");
        String id = admin.rotate(name, "--to", "run@s1:false").exits(3).text("id");
        register("c1", "late", old.secret());

        Admin.Result blocked = admin.rotation("resume", id, "--to", "agent@c2", "--to", "services@c1")
                .exits(3);

        assertThat(blocked.blockers()).containsExactly("slot-holds-other-token", "source-unknown");
        assertThat(consul.slot("c2", "agent")).isEqualTo(before);
        assertThat(consul.stored("c1").get("late").path("Token").asText()).isEqualTo(old.secret());
    }

    @Test
    void nothingIsDeletedWhileADeliveryIsUnsettled() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        String id = admin.rotate(name, "--to", "manual:never served").exits(3).text("id");
        Rotations rotations = admin.workspace().rotations();

        assertThatThrownBy(() -> rotations.asking(
                        "lab",
                        around ->
                                rotations.alone(around, rotations.records().choose(id), ProgressListener.NONE, run -> {
                                    try (Trial trial = new Trial(List.of(List.of(run)), Set.of())) {
                                        trial.hold(new LeftoverTokenScan(run));
                                        return true;
                                    }
                                })))
                .hasMessageContaining("manual:never served has not been served");
        assertThat(api.works(old.secret())).isTrue();
    }

    private JsonNode definitionOf(String query) {
        return ((ObjectNode) api.get("query/" + query).path(0)).remove(List.of("Token", "ModifyIndex", "RaftIndex"));
    }
}
