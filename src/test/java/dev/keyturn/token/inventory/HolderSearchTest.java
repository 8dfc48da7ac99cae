package dev.keyturn.token.inventory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.activity.Activity;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.ConsulRelease;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Who holds a token, with and without host access, and what the plan makes of it. */
class HolderSearchTest extends OnSharedConsul {
    @Test
    void withHostAccessTheAnswerIsExactAndTheOtherNodesAreListed() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES + "node_prefix \"c\" { policy = \"write\" }");
        consul.setSlot("c1", "agent", old.secret());
        consul.setSlot("c1", "replication", old.secret());
        consul.at("c1")
                .as(old.secret())
                .put(
                        "agent/service/register",
                        Map.of(
                                "Name",
                                "web",
                                "Port",
                                80,
                                "Check",
                                Map.of("TTL", "10m"),
                                "Connect",
                                Map.of("SidecarService", Map.of())));
        consul.at("c1").as(old.secret()).put("agent/check/register", Map.of("Name", "disk", "TTL", "10m"));
        register("c2", "theirs", own.secret());
        addLocalHosts("c1,c2");

        Admin.Result found = admin.run("token", "holders", name, "--json").exits(3);

        assertThat(holders(found)).containsExactly("agent@c1 found", "agent@c1:replication found", "services@c1 found");
        assertThat(found.json().at("/holders/2/evidence").asText())
                .isEqualTo(
                        "it registered check disk, service web with 1 check, sidecar web-sidecar-proxy with 2 checks");
        assertThat(found.json().path("errors").findValuesAsText("source")).containsExactly("s1");
        addLocalHosts("s1");
        admin.run("token", "holders", name).exits(0);
    }

    @Test
    void withoutItWhatTheGrantsAllowIsOnlySuggested() {
        register(
                "c1",
                "web",
                api.token(name, "service \"web\" { policy = \"write\" }").secret());
        register("c2", "db", own.secret());

        Admin.Result found = admin.run("token", "holders", name, "--json").exits(3);

        assertThat(holders(found)).containsExactly("services@c1 possible");
        assertThat(found.json().path("errors").findValuesAsText("source")).containsExactly("c1", "c2", "s1");
        assertThat(admin.rotate(name, "--to", "services@c1").exits(3).blockers())
                .containsExactly("no-host-access");
    }

    @Test
    void aRegistrationThatNoHolderCoversBlocksThePlan() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        register("c1", "web", old.secret());
        register("c2", "db", old.secret());
        addLocalHosts("*");

        Admin.Result blocked =
                admin.rotate(name, "--to", "services@c1", "--to", "run:true").exits(3);

        assertThat(blocked.blockers()).containsExactly("registration-uncovered");
        assertThat(blocked.err()).contains("service db with 1 check on c2", "add services@c2");
        assertThat(api.accessorsDescribed(name)).containsExactly(old.accessor());
    }

    @Test
    void aCommandThatDidNotRegisterItAgainPausesBeforeTheDeletion() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        register("c1", "web", old.secret());
        addLocalHosts("*");

        Admin.Result paused = admin.rotate(name, "--to", "run@c1:true");

        assertThat(pauseCode(paused)).isEqualTo("registration-uncovered");
        assertThat(paused.err()).contains("service web with 1 check on c1", "--to services@c1");
        assertThat(admin.workspace().activity())
                .extracting(Activity.Entry::action)
                .doesNotContain("token-removed");
        admin.rotation("resume", paused.text("id"), "--to", "services@c1", "--accept", "source-unknown")
                .exits(0);
        assertThat(consul.stored("c1").values())
                .extracting(file -> file.path("Token").asText())
                .containsOnly(newSecret(paused));
    }

    @Test
    void whatTheTokenMayNoLongerWriteBlocksThePlanAndAHeartbeatIsWarnedOf() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        register("c1", "web", old.secret());
        api.put(
                "acl/token/" + old.accessor(),
                Map.of("Description", name, "Policies", List.of(Map.of("ID", api.policy(READ_KEYS)))));
        addLocalHosts("*");

        Admin.Result blocked = admin.rotate(name, "--to", "services@c1");

        assertThat(blocked.blockers()).containsExactly("token-lacks-rights", "source-unknown");
        assertThat(blocked.err()).contains("A process on c1 reports service:web itself");
    }

    @Test
    void thatPauseCanBeAcceptedAndIsThenAWarning() {
        RawConsul.Token old = api.token(name, WRITE_SERVICES);
        register("c1", "web", old.secret());
        addLocalHosts("*");
        String id = admin.rotate(name, "--to", "run@c1:true").exits(3).text("id");

        assertThat(admin.rotation("resume", id, "--accept", "registration-uncovered")
                        .exits(0)
                        .out())
                .contains("as you accepted: service web");
        assertThat(api.exists(old.accessor())).isFalse();
    }

    @Test
    void aTokenInAnAgentsConfigurationIsFoundAndMovedByItsFileAndAReload() {
        try (RealConsul lab = new RealConsul().server("s1", "bootstrap = true").ready()) {
            RawConsul.Token old = lab.admin().token(name, WRITE_SERVICES + "node \"c1\" { policy = \"write\" }");
            lab.client("c1", """
                    node_id = "%2$s"
                    acl { enable_token_persistence = false, tokens { agent = "%1$s" } }
                    services = [{ name = "web", token = "%1$s", check { ttl = "10m", status = "passing" } },
                                { name = "bystander", token = "%3$s", check { ttl = "10m" } }]
                    """.formatted(
                                    old.secret(),
                                    UUID.randomUUID(),
                                    lab.admin().token("other", WRITE_SERVICES).secret()))
                    .joined();
            admin.run("cluster", "remove", "lab", "--yes").exits(0);
            admin.connect(lab);
            addLocalHosts("*");
            String file = "file@c1:" + Io.get(() -> lab.file("c1-own.hcl").toRealPath());

            assertThat(holders(admin.run("token", "holders", name, "--json").exits(0)))
                    .containsExactly("agent@c1 found", "services@c1 found", file + " found");
            assertThat(admin.rotate(name, "--to", "agent@c1").blockers())
                    .containsExactly("agent-would-forget", "holder-uncovered", "registration-uncovered");
            assertThat(admin.rotate(name, "--to", "agent@c1", "--to", file).blockers())
                    .containsExactly("registration-uncovered");
            lab.at("c1").put("agent/check/pass/service:bystander?note=fine", "");
            assertThat(admin.rotate(name, "--to", "agent@c1", "--to", file, "--to", "services@c1")
                            .blockers())
                    .isEqualTo(ConsulRelease.reloadBlockers());
            admin.rotate(
                            name,
                            "--to",
                            "agent@c1",
                            "--to",
                            file,
                            "--to",
                            "services@c1",
                            "--accept",
                            "agent-would-forget,reload-resets-checks")
                    .exits(0);
            await().until(() -> lab.admin().passing("bystander").size() == 1);

            assertThat(lab.admin().exists(old.accessor())).isFalse();
            lab.at("c1").put("agent/check/fail/service:web", "");
            await().until(() -> lab.admin()
                    .get("health/checks/web")
                    .findValuesAsText("Status")
                    .equals(List.of("critical")));
        }
    }

    private static List<String> holders(Admin.Result found) {
        return found.json()
                .path("holders")
                .valueStream()
                .map(each ->
                        each.path("holder").asText() + " " + each.path("basis").asText())
                .toList();
    }
}
