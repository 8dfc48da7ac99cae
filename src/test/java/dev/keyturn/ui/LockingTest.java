package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Secret;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Simulation;
import dev.keyturn.ui.common.SecretClipboard;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import javafx.application.Application;
import javafx.scene.control.Button;
import javafx.scene.input.Clipboard;
import javafx.scene.input.KeyCode;
import javafx.stage.WindowEvent;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LockingTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final Simulation simulation = new Simulation();

    @RegisterExtension
    @Order(3)
    final WindowDriver window = new WindowDriver();

    @BeforeEach
    void connect() {
        admin.workspace().clusters().add(simulation.saved(), false);
    }

    @Test
    @Exhaustive
    void anIdleWindowLocksAndItsRotationGoesOn() {
        Path go = admin.path("go");
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.click("agents");
        window.click("Rotate…");
        window.click("Tick all");
        window.choose("#kind", "Command");
        window.fill("#place", "until test -e " + go + "; do sleep 0.1; done");
        window.click("Show the plan");
        window.click("Start the rotation");
        window.awaitText("Delivering to the command");

        admin.clock.advance(Duration.ofMinutes(15));
        window.awaitText("A rotation was running when the window locked.");
        window.screenshot("locked-running");
        assertThat(window.text()).doesNotContain("agents", "simulated");
        window.run(() -> window.stage().fireEvent(new WindowEvent(window.stage(), WindowEvent.WINDOW_CLOSE_REQUEST)));
        window.awaitText("Closing pauses it.");
        window.click("Cancel");
        Io.write(go, "");
        await().atMost(Duration.ofSeconds(30))
                .until(() ->
                        admin.workspace().rotations().records().unfinished().isEmpty());
        unlock("wrong");
        window.awaitText("That is not the passphrase.");
        window.screenshot("locked");
        unlock(Admin.PASSPHRASE.reveal());
        window.awaitText("Rotated.");
    }

    @Test
    @Exhaustive
    void thePassphraseIsChangedInTheWindowOnlyWithThePresentOne() {
        window.open(admin.wiring());
        window.click("#settingsTab");
        window.click("#change-passphrase");
        window.fill("#passphrase-present", "wrong");
        window.fill("#passphrase-new", "next");
        window.fill("#passphrase-again", "next");
        window.click("#dialog-confirm");
        window.awaitText("That is not the present passphrase.");
        window.screenshot("change-passphrase");
        window.fill("#passphrase-present", Admin.PASSPHRASE.reveal());
        window.click("#dialog-confirm");
        window.awaitText("The passphrase has been changed.");
        window.choose("#lockAfter", "Never");
        await().until(() -> Workspace.open(admin.wiring(), Secret.of("next"))
                .settings()
                .lockAfter()
                .isZero());
        window.choose("#theme", "Dark");
        await().until(() -> window.onFx(Application::getUserAgentStylesheet).contains("dark"));
        window.click("Lock now");
        unlock("next");
        window.find("#settingsTab");
    }

    @Test
    @Exhaustive
    void theWindowFollowsCommandsAndLocksWhenOneChangesThePassphrase() {
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.find("#tokenTable");
        admin.rotate("agents", "--to", "manual:elsewhere").exits(3);
        window.awaitText("is unfinished");
        admin.run(
                        "preferences",
                        "passphrase",
                        "--new-passphrase-file",
                        admin.file("next", "next").toString())
                .exits(0);
        window.awaitText("The passphrase was changed by another Keyturn.");
        unlock("next");
        window.find("#review");
    }

    @Test
    void aDamagedFileOffersItsSpare() {
        Io.write(admin.state().preferences(), "garbage");
        window.open(admin.wiring());
        window.find("#restore-spare");
        window.screenshot("damaged");
        window.fill("#passphrase", Admin.PASSPHRASE.reveal());
        window.click("#restore-spare");
        window.click("#tokensTab");
        window.awaitText("3 in simulated");
    }

    @Test
    void aCopiedSecretLeavesTheClipboardAndLaterCopiesStay() {
        window.open(admin.wiring());
        SecretClipboard clipboard = window.onFx(() -> new SecretClipboard(Duration.ofMillis(200)));
        Callable<String> content = () -> window.onFx(
                () -> Objects.toString(Clipboard.getSystemClipboard().getString(), ""));
        assertThat(window.onFx(() -> {
                    clipboard.copy(Secret.of("hunter2"), new Button());
                    return Clipboard.getSystemClipboard().getString();
                }))
                .isEqualTo("hunter2");
        await().until(content, String::isEmpty);
        window.run(() -> {
            clipboard.copy(Secret.of("hunter2"), new Button());
            SecretClipboard.copyText("mine", new Button());
            clipboard.clear();
        });
        assertThat(Io.get(content)).isEqualTo("mine");
    }

    private void unlock(String passphrase) {
        window.fill("#passphrase", passphrase);
        window.robot.push(KeyCode.ENTER);
    }
}
