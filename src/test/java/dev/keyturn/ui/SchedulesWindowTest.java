package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Simulation;
import dev.keyturn.lab.Webhook;
import java.time.Duration;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Grace periods, schedules, notifications and the report, by clicks alone. */
class SchedulesWindowTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final Simulation simulation = new Simulation();

    @RegisterExtension
    @Order(3)
    final WindowDriver window = new WindowDriver();

    private final RawConsul api = simulation.admin;
    private RawConsul.Token old;

    @BeforeEach
    void connect() {
        simulation.connect(admin);
        old = api.token("Payments service", "key_prefix \"\" { policy = \"read\" }");
        api.put("kv/payments/token", old.secret());
    }

    @Test
    @Exhaustive
    void aRotationWaitsForApprovalAndItsTicketIsInTheReport() {
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.click("Payments service");
        window.click("Rotate…");
        window.awaitText("payments/token");
        window.choose("#grace", "Until approval");
        window.screenshot("grace-holders");
        window.click("#next");
        window.awaitText("and a wait for approval");
        window.fill("#ticket", "OPS-42");
        window.screenshot("grace-plan");
        window.click("#start");
        window.awaitText("The trial waits for your approval.");
        window.screenshot("grace-waiting");
        assertThat(api.works(old.secret())).isTrue();
        window.click("End the wait…");
        window.click("Start the trial");
        window.awaitText("Rotated. The old token is deleted.");
        window.click("#activityTab");
        window.awaitText("OPS-42");
        window.screenshot("activity-ticket");
        window.click("Rotated 'Payments service'");
        window.robot.push(KeyCode.SHIFT, KeyCode.F10);
        window.pick("Add a ticket…");
        window.fill("#activity-ticket-text", "AUD-1");
        window.click("Save");
        window.awaitText("AUD-1");
        window.click("#report");
        window.fill("#report-path", admin.path("report.html").toString());
        window.screenshot("report-dialog");
        window.click("Write it");
        window.awaitText("The report is written");
        assertThat(Io.read(admin.path("report.html")))
                .contains("OPS-42, AUD-1", old.accessor(), "Ended the grace period");
    }

    @Test
    @Exhaustive
    void theOpenWindowRunsAScheduleTellsOfItAndOffersToMendItsDamage() {
        try (Webhook webhook = new Webhook(admin)) {
            admin.run("notify", "remove", "chat").exits(0);
            window.open(admin.wiring());
            window.click("#schedulesTab");
            window.screenshot("schedules-empty");
            window.click("#add-channel");
            window.fill("#channel-name", "on-call");
            window.fill("#channel-address", webhook.url());
            window.screenshot("channel-dialog");
            window.click("Save");
            window.click("Send a test");
            window.click("#dialog-close");
            assertThat(webhook.of("test")).hasSize(1);
            window.click("#add-schedule");
            window.fill("#schedule-name", "quarterly");
            window.click("Payments service");
            window.screenshot("schedule-dialog");
            window.choose("#schedule-kind", "The gossip key");
            window.screenshot("schedule-gossip");
            window.choose("#schedule-kind", "Agents' own tokens");
            window.screenshot("schedule-agents");
            window.choose("#schedule-kind", "The tokens that I pick");
            window.fill("#schedule-hours", "Mon-Sun");
            window.click("Show the holders");
            window.awaitText("payments/token");
            window.screenshot("schedule-holders");
            window.click("Serve these");
            window.awaitText("Next due");
            api.put("kv/elsewhere", old.secret());
            window.run(() -> window.desk().navigation().lock());
            admin.clock.advance(Duration.ofDays(90));
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> !webhook.of("blocked").isEmpty());
            window.fill("#passphrase", Admin.PASSPHRASE.reveal());
            window.click("#unlock");
            window.awaitText("which no person has seen");
            window.screenshot("schedules-blocked");
            window.click("Review holders…");
            window.awaitText("KV elsewhere");
            window.click("Serve these");
            await().until(() -> admin.workspace().schedules().all().get(0).last() == null);
            window.click("#run-pass");
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> !webhook.of("done").isEmpty());
            assertThat(api.works(old.secret())).isFalse();
            window.awaitText("On time");
            api.put("kv/payments/token", old.secret());
            window.click("#run-pass");
            window.awaitText("went back to the old secret");
            window.screenshot("schedules-damage");
            window.click("#overviewTab");
            window.awaitText("A recent rotation may have done damage");
            window.screenshot("schedules-overview");
            window.click("#schedulesTab");
            window.click("Restore…");
            window.awaitText("Keyturn restores the old token");
            window.click("Cancel");
            window.click("Deliver again…");
            window.click("#next");
            window.click("#start");
            window.awaitText("The holders have the token.");
            assertThat(api.value("payments/token")).isEqualTo(api.value("elsewhere"));
        }
    }
}
