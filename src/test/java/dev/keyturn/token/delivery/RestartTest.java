package dev.keyturn.token.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnMachines;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.token.journal.Timeouts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Processes as holders, with a stand-in for systemd that restarts real ones. */
class RestartTest extends OnMachines {
    @Test
    @Exhaustive
    void aProcessBlocksUntilItsRestartIsNamedWhichIsThenProvenRememberedAndUndone() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        machines.startUnit(
                "c1", "app", "Environment=CONSUL_HTTP_TOKEN=" + old.secret(), "ExecStart=" + machines.idler("app"));
        machines.startUnit(
                "c2",
                "app",
                "EnvironmentFile=" + machines.write("c2", "srv/variables", "CONSUL_HTTP_TOKEN=" + old.secret()),
                "ExecStart=" + machines.idler("app"));

        Admin.Result blocked = admin.rotate(name).exits(3);

        assertThat(blocked.blockers()).containsExactly("restart-needed", "restart-needed");
        assertThat(blocked.json().at("/blockers/0/holders/0").asText()).isEqualTo("restart@c1:app");
        assertThat(blocked.err())
                .contains(
                        "has the token in its environment",
                        "does not know what a restart of it costs",
                        "--also restart@c1:app");
        admin.rotate(name, "--also", "process@c1:" + machines.pid("c1", "app")).exits(2);
        assertThat(admin.rotate(name, "--also", "restart@c?:app", "--also", "restart@c1:mistyped")
                        .exits(3)
                        .blockers())
                .containsExactly("unit-unusable");

        Admin.Result done =
                admin.rotate(name, "--also", "restart@c?:app.service").exits(0);

        assertThat(done.holders()).endsWith("restart@c1:app proven", "restart@c2:app proven");
        assertThat(List.of(machines.environmentOf("c1", "app"), machines.environmentOf("c2", "app")))
                .allMatch(each -> each.contains(newSecret(done)));
        assertThat(admin.rotate(name, "--plan").exits(0).holders())
                .contains("restart@c1:app pending", "restart@c2:app pending");

        admin.rotation("rollback", done.text("id")).exits(0);

        assertThat(machines.environmentOf("c2", "app")).contains(old.secret());
        assertThat(machines.restarts()).containsExactly("c1 app", "c2 app", "c1 app", "c2 app");
    }

    @Test
    void onlyARestartThatIsKnownToBeHarmlessIsIncludedByItself() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        for (String program : List.of("consul-template", "traefik", "vault", "patroni")) {
            Path config = machines.write("c1", "srv/" + program + ".yml", "token: " + old.secret());
            machines.startUnit("c1", program, "ExecStart=" + machines.idler(program) + " " + config);
        }

        Admin.Result alone = admin.rotate(name, "--plan").exits(3);
        register("c2", "traefik", own.secret());
        Admin.Result withPeer = admin.rotate(name, "--plan").exits(3);

        assertThat(alone.holders())
                .filteredOn(holder -> holder.startsWith("restart"))
                .containsExactly("restart@c1:consul-template pending");
        assertThat(alone.err())
                .contains(
                        "Vault may come back sealed",
                        "a primary fails over",
                        "no other instance is known to be passing");
        assertThat(withPeer.holders())
                .filteredOn(holder -> holder.startsWith("restart"))
                .containsExactlyInAnyOrder("restart@c1:consul-template pending", "restart@c1:traefik pending");
        assertThat(withPeer.blockers()).containsExactly("restart-needed", "restart-needed");
    }

    @Test
    void aProcessThatComesBackWithTheOldSecretPausesBeforeTheNextNodeAndTheDeletion() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path hidden = machines.write("c1", "srv/hidden", old.secret());
        Path script = machines.write(
                "c1", "srv/start", "CONSUL_HTTP_TOKEN=$(cat " + hidden + ") exec " + machines.idler("app"));
        machines.startUnit("c1", "app", "ExecStart=sh " + script);
        machines.startUnit("c2", "app", "ExecStart=" + machines.idler("app"));
        await().until(() -> machines.environmentOf("c1", "app").contains(old.secret()));

        Admin.Result paused = admin.rotate(name, "--to", "restart@c?:app");

        assertThat(pauseCode(paused)).isEqualTo("holder-failed");
        assertThat(paused.json().at("/holders/0/detail").asText()).contains("still has the old token");
        assertThat(machines.restarts()).containsExactly("c1 app");
        assertThat(api.works(old.secret())).isTrue();

        admin.rotation("resume", paused.text("id"), "--to", "file@c1:" + hidden).exits(0);

        assertThat(machines.environmentOf("c1", "app")).contains(newSecret(paused));
    }

    @Test
    void aUnitThatDiesIsNotProvenAndOneThatWasStoppedIsNotStarted() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path config = machines.write("c1", "srv/app.conf", old.secret());
        Path script = machines.write(
                "c1",
                "srv/start",
                "test -e " + admin.path("broken") + " || exec " + machines.idler("app") + " " + config);
        machines.startUnit("c1", "app", "ExecStart=sh " + script);
        machines.startUnit("c2", "app", "ExecStart=" + machines.idler("app"));
        machines.systemctl("c2", "stop app");
        admin.file("broken", "");
        admin.pace = new Timeouts(
                Admin.QUICK.drain(),
                Admin.QUICK.listening(),
                Admin.QUICK.proof(),
                Duration.ofMillis(300),
                Admin.QUICK.command());

        Admin.Result paused = admin.rotate(name, "--to", "file@c1:" + config, "--to", "restart@c?:app")
                .exits(3);

        assertThat(paused.json().findValuesAsText("code")).contains("not-recovered");
        Io.get(() -> Files.deleteIfExists(admin.path("broken")));
        admin.pace = Admin.QUICK;
        assertThat(admin.rotation("resume", paused.text("id")).exits(0).holders())
                .endsWith("restart@c1:app proven", "restart@c2:app delivered");
        assertThat(machines.restarts()).containsExactly("c1 app", "c1 app");
    }

    @Test
    void aProcessWithNoUnitKeepsTheTokenFromBeingDeletedUntilItHasEnded() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Process process = machines.startBare("c1", Map.of("TOKEN", old.secret()), "tail", "-f", "/dev/null");
        Admin.Result blocked =
                admin.rotate(name, "--to", "kv:none", "--accept", "kv-missing").exits(3);
        assertThat(blocked.blockers()).containsExactly("restart-needed");
        String remedy = blocked.json().at("/blockers/0/holders/0").asText();
        machines.startUnit(
                "c2", "app", "Environment=CONSUL_HTTP_TOKEN=" + old.secret(), "ExecStart=" + machines.idler("app"));
        assertThat(admin.rotate(name, "--also", remedy)
                        .exits(3)
                        .json()
                        .at("/blockers/0/holders/0")
                        .asText())
                .isEqualTo("restart@c2:app");
        String id = admin.rotate(name, "--also", remedy, "--also", "restart@c2:app")
                .exits(3)
                .text("id");

        Admin.Result paused = admin.rotation("resume", id, "--confirm", remedy);

        assertThat(pauseCode(paused)).isEqualTo("holder-uncovered");
        assertThat(paused.err())
                .contains("--dismiss process@c1:" + process.pid())
                .doesNotContain("--to process@");
        process.destroy();
        process.onExit().join();
        admin.rotation("resume", id).exits(0);
        assertThat(api.exists(old.accessor())).isFalse();
    }

    @Test
    void afterALeakAProcessIsRestartedOnlyWhenAPersonNamesIt() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path config =
                machines.write("c1", "etc/consul-template.d/consul.hcl", "consul { token = \"" + old.secret() + "\" }");
        machines.startUnit("c1", "consul-template", "ExecStart=" + machines.idler("consul-template"));

        Admin.Result revoked =
                admin.quietly("token", "revoke", name, "--settle", "0s").exits(3);

        assertThat(revoked.json().at("/pause/missed").valueStream().map(JsonNode::asText))
                .containsExactly("file@c1:" + config, "restart@c1:consul-template");
        assertThat(pauseCode(admin.rotation("resume", revoked.text("id"), "--to", "file@c1:" + config)))
                .isEqualTo("holder-uncovered");
        assertThat(machines.restarts()).isEmpty();
        assertThat(admin.rotation("resume", revoked.text("id"), "--to", "restart@c1:consul-template")
                        .exits(0)
                        .holders())
                .contains("restart@c1:consul-template proven");
    }

    @Test
    void aProcessThatHasReadAFileIsCoveredOnlyByWhatNamesIt() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path config = machines.write("c1", "etc/prometheus/prometheus.yml", "token: " + old.secret());
        machines.startUnit("c1", "prometheus", "ExecStart=" + machines.idler("prometheus"));
        machines.write("c2", "etc/consul-template.d/consul.hcl", "consul { token = \"" + old.secret() + "\" }");
        machines.write(
                "c2", "etc/consul-template.d/db.hcl", "template {\n  command = \"systemctl restart postgresql\"\n}");
        machines.startUnit("c2", "consul-template", "ExecStart=" + machines.idler("consul-template"));

        for (String unrelated : List.of("manual:the CI variable", "run:true", "run@c?:true")) {
            assertThat(admin.rotate(name, "--plan", "--also", unrelated)
                            .exits(3)
                            .json()
                            .path("blockers")
                            .findValues("holders")
                            .toString())
                    .contains("restart@c1:prometheus", "restart@c2:consul-template");
        }
        admin.rotate(
                        name,
                        "--plan",
                        "--also",
                        "run@c1:systemctl reload prometheus",
                        "--also",
                        "manual:restart consul-template")
                .exits(0);
        assertThat(admin.run("token", "scan").out()).doesNotContain("written since");
        assertThat(config.toFile().setLastModified(System.currentTimeMillis() + 60_000))
                .isTrue();
        assertThat(admin.run("token", "scan").out())
                .contains("which has been written since, so it may have an earlier secret");
    }

    @Test
    void aNewTokenFillsAnEmptySettingAndThePrintedRemedyLeadsPastAManualHolderToTheRestart() {
        Path variables = machines.write("c1", "etc/default/api", "CONSUL_HTTP_TOKEN=\n");
        machines.startUnit("c1", "api", "EnvironmentFile=" + variables, "ExecStart=" + machines.idler("api"));
        assertThat(admin.quietly(
                                "token",
                                "create",
                                "--description",
                                name,
                                "--service",
                                "api",
                                "--to",
                                "file@c1:" + variables + "-typo")
                        .exits(3)
                        .blockers())
                .containsExactly("file-missing");

        Admin.Result paused = admin.quietly(
                "token",
                "create",
                "--description",
                name,
                "--service",
                "api",
                "--to",
                "file@c1:" + variables,
                "--to",
                "restart@c1:api",
                "--to",
                "manual:CI");

        assertThat(paused.exits(3).err()).contains(" --confirm CI\n");
        assertThat(admin.rotation("resume", paused.text("id"), "--confirm", "CI")
                        .exits(0)
                        .holders())
                .contains("restart@c1:api proven");
        assertThat(machines.environmentOf("c1", "api")).contains(api.secretOf(paused.text("newAccessor")));
    }
}
