package dev.keyturn.token.rotation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.keyturn.base.Secret;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Simulation;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GraceTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    private final RawConsul api = simulation.admin;
    private RawConsul.Token old;
    private Path file;

    @BeforeEach
    void connect() {
        simulation.connect(admin);
        old = api.token("web", "key_prefix \"\" { policy = \"read\" }");
        file = admin.file("web.env", "TOKEN=" + old.secret() + "\n");
    }

    @Test
    void bothTokensWorkUntilItIsDueAndAResumeDoesNotCutItShort() {
        assertThat(admin.rotate("web", "--to", "file:" + file, "--grace", "1d", "--plan")
                        .exits(0)
                        .out())
                .contains("The wait finds no holder that was missed", "--grace 1d");
        Admin.Result waiting =
                admin.rotate("web", "--to", "file:" + file, "--grace", "1d").exits(0);
        String id = waiting.text("id");
        assertThat(waiting.text("state")).isEqualTo("waiting");
        assertThat(Instant.parse(waiting.text("due")))
                .isCloseTo(admin.clock.instant().plus(Duration.ofDays(1)), within(1, ChronoUnit.MINUTES));
        assertThat(Io.read(file)).contains(api.secretOf(waiting.text("newAccessor")));
        admin.clock.advance(Duration.ofHours(23));
        assertThat(admin.rotation("resume", id).exits(0).text("state")).isEqualTo("waiting");
        admin.quietly("schedule", "run").exits(0);
        assertThat(api.works(old.secret())).isTrue();
        admin.clock.advance(Duration.ofHours(2));
        assertThat(admin.quietly("schedule", "run")
                        .exits(0)
                        .json()
                        .at("/jobs/0/state")
                        .asText())
                .isEqualTo("done");
        assertThat(api.works(old.secret())).isFalse();
    }

    @Test
    @Exhaustive
    void anApprovalEndsItAndNoTimeDoes() {
        String id = admin.rotate("web", "--to", "file:" + file, "--grace", "approval")
                .exits(0)
                .text("id");
        admin.clock.advance(Duration.ofDays(100));
        admin.quietly("schedule", "run").exits(0);
        assertThat(admin.rotation("resume", id).exits(0).json().path("due").isNull())
                .isTrue();
        assertThat(api.works(old.secret())).isTrue();
        assertThat(admin.rotation("approve", id).exits(0).text("state")).isEqualTo("done");
        assertThat(api.works(old.secret())).isFalse();
        assertThat(admin.rotation("approve", id).refusal()).isEqualTo("not-waiting");
    }

    @Test
    void aRollbackDoesNotWait() {
        Admin.Result waiting =
                admin.rotate("web", "--to", "file:" + file, "--grace", "7d").exits(0);
        assertThat(admin.rotation("rollback", waiting.text("id")).exits(0).text("state"))
                .isEqualTo("rolled-back");
        assertThat(Io.read(file)).contains(old.secret());
        assertThat(api.exists(waiting.text("newAccessor"))).isFalse();
    }

    @Test
    @Exhaustive
    void aSlotThatWentBackDuringTheWaitStopsItBeforeTheDeletion() {
        admin.run(
                        "host",
                        "add",
                        "c1",
                        "--local",
                        "--data-dir",
                        simulation.file("c1").toString())
                .exits(0);
        RawConsul.Token own = api.token("own", RealConsul.AGENT_RULES);
        Runnable setOld = () -> simulation.at("c1").put("agent/token/agent", Map.of("Token", own.secret()));
        setOld.run();
        String id = admin.rotate("own", "--to", "agent@c1", "--grace", "approval")
                .exits(0)
                .text("id");
        setOld.run();
        assertThat(admin.rotation("approve", id)
                        .exits(3)
                        .json()
                        .at("/pause/code")
                        .asText())
                .isEqualTo("holder-failed");
        assertThat(api.works(own.secret())).isTrue();
        assertThat(admin.rotation("resume", id).exits(0).text("state")).isEqualTo("waiting");
        admin.rotation("approve", id);
        assertThat(api.works(own.secret())).isFalse();
    }

    @Test
    @Exhaustive
    void aFileThatGoesBackIsNoticedDuringTheWaitAndGetsTheWholeWaitAgain() {
        String id = admin.rotate("web", "--to", "file:" + file, "--grace", "1d")
                .exits(0)
                .text("id");
        Io.write(file, "TOKEN=" + old.secret() + "\n");
        admin.clock.advance(Duration.ofHours(12));
        assertThat(admin.quietly("schedule", "run")
                        .exits(3)
                        .json()
                        .at("/jobs/0/message")
                        .asText())
                .contains("something took the new token out of");
        admin.clock.advance(Duration.ofHours(13));
        Admin.Result again = admin.rotation("resume", id).exits(0);
        assertThat(Instant.parse(again.text("due")))
                .isAfter(admin.clock.instant().plus(Duration.ofHours(23)));
        assertThat(Io.read(file)).doesNotContain(old.secret());
        Io.write(file, "TOKEN=" + old.secret() + "\n");
        admin.clock.advance(Duration.ofDays(1));
        assertThat(admin.rotation("resume", id)
                        .exits(3)
                        .json()
                        .at("/pause/code")
                        .asText())
                .isEqualTo("holder-failed");
        assertThat(api.works(old.secret())).isTrue();
    }

    @Test
    @Exhaustive
    void aHolderThatIsAddedAfterTheWaitGetsOneOfItsOwn() {
        String id = admin.rotate("web", "--to", "file:" + file, "--grace", "approval")
                .exits(0)
                .text("id");
        api.put("kv/late", old.secret());
        assertThat(admin.rotation("approve", id)
                        .exits(3)
                        .json()
                        .at("/pause/code")
                        .asText())
                .isEqualTo("holder-uncovered");
        assertThat(admin.rotation("resume", id, "--to", "kv:late").text("state"))
                .isEqualTo("waiting");
        assertThat(api.works(old.secret())).isTrue();
    }

    @Test
    @Exhaustive
    void aBatchWaitsOnceWithEveryWaveServed() {
        List<RawConsul.Token> tokens = IntStream.range(0, 3)
                .mapToObj(i -> api.token("web-" + i, "node \"web-" + i + "\" { policy = \"write\" }"))
                .toList();
        IntStream.range(0, 3)
                .forEach(i -> simulation.cluster.addAgent(
                        "web-" + i, false, Secret.of(tokens.get(i).secret())));
        admin.workspace().clusters().remove("simulated");
        simulation.connect(admin);
        Admin.Result waiting = admin.quietly(
                        "token", "rotate", "--agents", "web-*", "--wave", "1", "--trial", "0s", "--grace", "1h")
                .exits(0);
        assertThat(waiting.text("state")).isEqualTo("waiting");
        assertThat(waiting.holders()).hasSize(3).allMatch(holder -> holder.endsWith(" proven"));
        assertThat(tokens).allMatch(token -> api.works(token.secret()));
        admin.clock.advance(Duration.ofMinutes(61));
        assertThat(admin.rotation("resume", waiting.text("id")).exits(0).text("state"))
                .isEqualTo("done");
        assertThat(tokens).noneMatch(token -> api.works(token.secret()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"approve", "resume"})
    void revokingTheOldTokenEndsTheNeedToWaitAndLeavesNoServedHolderWithoutOne(String command) {
        admin.quietly("token", "edit", "web", "--add-holder", "file:" + file).exits(0);
        Admin.Result waiting = admin.rotate("web", "--grace", "1d").exits(0);

        Admin.Result revoked = admin.run("token", "revoke", old.accessor(), "--yes", "--settle", "0s");

        assertThat(revoked.out())
                .contains("checks that they still have it: keyturn rotation approve " + waiting.text("id"))
                .doesNotContain("Still without a working token");
        assertThat(api.works(old.secret())).isFalse();
        assertThat(admin.run("rotation", "show", waiting.text("id")).out())
                .contains("ready to finish", "The old one has been revoked")
                .doesNotContain("The trial is due", "rollback");
        assertThat(admin.run("rotation", "approve", waiting.text("id")).exits(2).err())
                .contains("there is no trial");
        Admin.Result done = admin.rotation(command, waiting.text("id"));
        assertThat(done.text("state")).isEqualTo("done");
        assertThat(done.json().get("rollbackUntil").isNull()).isTrue();
        assertThat(Io.read(file)).contains(api.secretOf(waiting.text("newAccessor")));
    }
}
