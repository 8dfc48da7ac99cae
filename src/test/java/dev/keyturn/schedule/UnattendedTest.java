package dev.keyturn.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Repeating;
import dev.keyturn.lab.Webhook;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The real program with no terminal, on real Consul. */
@Exhaustive
class UnattendedTest extends OnSharedConsul {
    @Test
    void aTokenIsRotatedWithAGracePeriodInWhichItsOldSecretIsNeverRefused() {
        RawConsul.Token old = api.token(name, READ_KEYS);
        Path file = admin.file("app.env", "CONSUL_HTTP_TOKEN=" + old.secret() + "\n");
        api.put("kv/" + old.accessor(), "value");
        admin.quietly("token", "edit", old.accessor(), "--add-holder", "file:" + file)
                .exits(0);
        admin.quietly(
                        "schedule",
                        "add",
                        "app",
                        "--token",
                        old.accessor(),
                        "--every",
                        "1s",
                        "--grace",
                        "1h",
                        "--ticket",
                        "OPS-7")
                .exits(0);
        admin.environment.put(
                "KEYTURN_PASSPHRASE_COMMAND", "cat " + admin.environment.remove("KEYTURN_PASSPHRASE_FILE"));
        await().until(() ->
                admin.workspace().schedules().all().get(0).due().orElseThrow().isBefore(Instant.now()));
        try (Webhook webhook = new Webhook(admin)) {
            String id;
            try (Repeating client = new Repeating(
                    Duration.ofMillis(20),
                    () -> assertThat(consul.at("c1").as(old.secret()).value(old.accessor()))
                            .isEqualTo("value"))) {
                Admin.Result first =
                        admin.finish(admin.spawn("schedule", "run", "--json")).exits(0);
                assertThat(first.json().at("/jobs/0/state").asText()).isEqualTo("waiting");
                id = first.json().at("/jobs/0/rotation").asText();
                admin.clock.advance(Duration.ofMinutes(59));
                assertThat(admin.run("schedule", "run", "--json")
                                .json()
                                .at("/jobs/0/state")
                                .asText())
                        .isEqualTo("waiting");
            }
            String successor = webhook.of("waiting").get(0).path("newAccessor").asText();
            assertThat(Io.read(file)).contains(api.secretOf(successor));
            admin.clock.advance(Duration.ofMinutes(2));
            // With an age of one second, the successor would be due too.
            admin.quietly("schedule", "add", "app", "--token", old.accessor(), "--every", "90d", "--grace", "1h")
                    .exits(0);
            assertThat(admin.run("schedule", "run", "--json")
                            .json()
                            .at("/jobs/0/state")
                            .asText())
                    .isEqualTo("done");
            assertThat(api.exists(old.accessor())).isFalse();
            assertThat(webhook.of("done"))
                    .singleElement()
                    .satisfies(done -> assertThat(List.of("rotation", "cluster", "oldAccessor", "newAccessor"))
                            .map(key -> done.path(key).asText())
                            .containsExactly(id, "lab", old.accessor(), successor));
            assertThat(admin.rotation("show", id).text("watched")).isEqualTo("full");
        }
    }
}
