package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Simulation;
import java.nio.file.Path;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The end of a rotation claims no more than its trial saw. */
class ShortTrialWindowTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final Simulation simulation = new Simulation();

    @RegisterExtension
    @Order(3)
    final WindowDriver window = new WindowDriver();

    @Test
    void aTrialThatNeverRanIsNotTicked() {
        rotateAndShow("0s");
        window.awaitText("Nothing was watched");
        window.screenshot("done-without-trial");
        assertThat(window.text().lines()).contains("Issue", "Deliver").doesNotContain("Trial");
        assertThat(window.find("#verdict").getStyleClass()).contains("tone-warning");
    }

    @Test
    void aShortTrialIsTickedAndSaysWhatItMissed() {
        rotateAndShow("1s");
        window.awaitText("a missed holder may have outlasted the trial");
        window.screenshot("done-after-short-trial");
        assertThat(window.text().lines()).contains("Issue", "Deliver", "Trial");
        assertThat(window.find("#verdict").getStyleClass()).contains("tone-warning");
    }

    private void rotateAndShow(String trial) {
        simulation.connect(admin);
        Path file = admin.file(
                "app.token",
                simulation.admin.token("app", RealConsul.AGENT_RULES).secret());
        admin.rotate("app", "--to", "file:" + file, "--trial", trial).exits(0);
        window.open(admin.wiring());
        window.click("#rotationsTab");
        window.awaitText("Rotated. The old token is deleted.");
    }
}
