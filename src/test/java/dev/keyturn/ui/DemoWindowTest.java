package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.keyturn.activity.Activity;
import dev.keyturn.app.Workspace;
import dev.keyturn.base.Secret;
import dev.keyturn.demo.Demo;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Crash;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.SkippingTicker;
import dev.keyturn.procedure.model.State;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Rotation;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.input.Clipboard;
import javafx.scene.input.KeyCode;
import javafx.scene.input.MouseButton;
import javafx.scene.input.MouseEvent;
import javafx.stage.WindowEvent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every view and wizard page on the demo's cluster. */
class DemoWindowTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    private final Demo demo = new Demo();
    private Workspace workspace;

    @BeforeEach
    void connect() {
        admin.environment.put("CONSUL_HTTP_TOKEN_FILE", demo.tokenFile().toString());
        workspace = admin.workspace();
        workspace.clusters().add(demo.saved(), false);
    }

    @AfterEach
    void stop() {
        demo.close();
    }

    @Test
    @Exhaustive
    void aRotationPausesForAManualHolderAndEndsOnceItIsConfirmed() {
        open();
        window.awaitText("This cluster is simulated");
        window.click(Demo.SHARED_AGENT_TOKEN);
        window.click("Details");
        window.awaitText("node_prefix \"web-\"");
        window.click("#pictureMode");
        window.screenshot("tokens");
        window.click("#rotationsTab");
        window.screenshot("rotations-empty");
        window.click("Choose a token");
        window.click("Rotate…");
        window.awaitText("The value contains the secret.");
        window.click("Tick all");
        window.choose("#kind", "By hand");
        window.fill("#place", "Ansible vault");
        window.click("#add-holder");
        window.screenshot("wizard-holders");
        window.click("Show the plan");
        window.click("Copy as command");
        assertThat(clipboard())
                .startsWith("keyturn token rotate ")
                .endsWith("--to agent@web-3 --to 'manual:Ansible vault'");
        window.screenshot("wizard-plan");
        window.click("Start the rotation");
        window.awaitText("Waiting for you to place the new token's secret: Ansible vault.");
        window.screenshot("wizard-paused");

        window.click("Copy secret");
        Rotation rotation = workspace.rotations().records().all().get(0);
        await().until(() -> rotation.successor().secret().reveal().equals(clipboard()));
        window.click(".confirm-holder");
        window.find("#restore-now");
        window.screenshot("wizard-progress");
        window.awaitText("Rotated. The old token is deleted.");
        window.awaitText("Files and processes were not searched for the old token on server-1");
        assertThat(window.find("#verdict").getStyleClass()).contains("tone-warning");
        window.screenshot("wizard-done");
        window.click("Close");
        window.awaitText("manual:Ansible vault");
        window.click("Details");
        window.awaitText(rotation.successor().accessor());
        window.click("#rotationsTab");
        window.screenshot("rotations");
        window.click("Roll back…");
        window.find("#dialog-confirm");
        window.screenshot("rollback");
        window.robot.push(KeyCode.ESCAPE);
        window.click("#activityTab");
        window.awaitText("Gave out the secret of the new token");
        window.screenshot("activity");
        window.click("#settingsTab");
        window.screenshot("settings");
        window.click("#edit-cluster");
        window.click(".disclosure > .title");
        window.click("Test connection");
        window.awaitText("4 of 4 agents verified");
        window.screenshot("connect-edit");
        window.robot.push(KeyCode.SHORTCUT, KeyCode.L);
        window.awaitText("Keyturn is locked");
        assertThat(clipboard()).isNullOrEmpty();
    }

    @Test
    @Exhaustive
    void theDemosGhostsAreRepairedUntilAScanIsClean() {
        open();
        window.click("#servicesTab");
        window.click("Scan for ghosts");
        window.awaitText("Going unchecked: billing-db, mail-relay");
        window.screenshot("services-esm");
        window.click("#quarantine");
        window.click("#carryOut");
        window.awaitText("Quarantined: no traffic");
        window.click("#reregister");
        window.find("Keyturn on this workstation");
        assertThat(window.text()).doesNotContain("Agent token for server-1", "Keyturn's quarantine of");
        window.click("Keyturn on this workstation");
        window.awaitText("Keyturn has no host access to web-1");
        window.screenshot("repair-refused");
        window.click("Cancel");
        for (String ghost : List.of("consul-esm:7f3a91c2", "search-v1")) {
            window.click(ghost);
            window.click("#remove");
            window.find("#carryOut");
            window.screenshot("repair-remove");
            window.click("#carryOut");
            window.awaitText("Neither the agent nor the catalog has service " + ghost);
        }

        window.robot.push(KeyCode.F5);
        window.awaitText("No ghost was found");
        window.screenshot("services-clean");
        demo.close();
        window.click("#scan");
        window.find("Try again");
        window.screenshot("services-error");
    }

    @Test
    @Exhaustive
    void aBlockedPlanStartsOnlyWhenEachBlockerIsAccepted() {
        open();
        window.fill("#search", "vault deploy");
        window.click("Rotate…");
        window.awaitText("No holder was found");
        window.screenshot("wizard-holders-empty");
        window.click("Show the plan");
        window.click("#accept-no-holder");
        window.screenshot("wizard-blocked");
        assertThat(window.onFx(() -> window.stage().getScene().lookup("#start").isDisabled()))
                .isTrue();
        window.click("#accept-vault-token");
        window.click("Start the rotation");
        window.awaitText("Rotated.");
        assertThat(workspace.activity())
                .extracting(Activity.Entry::message)
                .anyMatch(message -> message.endsWith("accepted no-holder, vault-token"));
    }

    @Test
    @Exhaustive
    void aMissedHolderStopsTheTrialAndCanBeAdded() {
        String before = Io.read(demo.tokenFile());
        open();
        window.click("Payments service");
        window.click("Rotate…");
        window.click("file:" + demo.tokenFile());
        window.click("Show the plan");
        window.click("#accept-no-holder");
        window.click("#accept-holder-uncovered");
        window.click("Start the rotation");
        window.awaitText("the old token has been restored");
        window.click("Close");
        window.awaitText("on simulated is unfinished: Payments service");
        window.screenshot("tokens-unfinished");
        window.click("Review");
        window.screenshot("rotations-paused");
        assertThat(window.find("#add-holder").getStyleClass()).contains("accent");
        window.click("Add holder…");
        window.choose("#kind", "File");
        window.fill("#place", demo.tokenFile().toString());
        window.screenshot("add-holder");
        window.click("Show the plan");
        window.awaitStep("Replace the secret in");
        window.screenshot("add-holder-plan");
        window.click("Go on");
        window.awaitText("Rotated.");
        assertThat(Io.read(demo.tokenFile()))
                .isNotEqualTo(before)
                .isEqualTo(workspace
                        .rotations()
                        .records()
                        .all()
                        .get(0)
                        .successor()
                        .secret()
                        .reveal());
    }

    @Test
    @Exhaustive
    void aDefaultSlotThatIsLeftOutBlocksAndThenPausesWithItsHolderOnOffer() {
        admin.ticker = new SkippingTicker();
        open();
        window.click("DNS lookups (default token)");
        window.click("Rotate…");
        window.find("#next");
        window.click(".show-apart");
        window.click("web-2");
        window.screenshot("node-picker");
        window.click("Show them apart");
        window.click("agent@web-2:default");
        window.click("Show the plan");
        window.click("#accept-holder-uncovered");
        window.screenshot("wizard-blocked-dns");
        window.click("Start the rotation");
        window.awaitText("it is still the default token of web-2");
        window.screenshot("wizard-paused-dns");

        window.click("Add holder…");
        window.click("Show the plan");
        window.click("Go on");
        window.awaitText("Rotated.");

        assertThat(window.holdersMarked("Proven")).hasSize(3);
    }

    @Test
    void aDoubleClickDoesNotStartARotationUnseenAndEscapeLeavesTheWizard() {
        open();
        window.fill("#search", "Storefront configuration");
        window.click("Rotate…");
        window.awaitText("kv:storefront/consul-token");
        window.click("Show the plan");
        Node start = window.find("#start");
        window.run(() -> Stream.of(MouseEvent.MOUSE_ENTERED, MouseEvent.MOUSE_PRESSED, MouseEvent.MOUSE_RELEASED)
                .forEach(type -> start.fireEvent(new MouseEvent(
                        type,
                        1,
                        1,
                        1,
                        1,
                        MouseButton.PRIMARY,
                        2,
                        false,
                        false,
                        false,
                        false,
                        type == MouseEvent.MOUSE_PRESSED,
                        false,
                        false,
                        false,
                        false,
                        true,
                        null))));
        assertThat(window.onFx(start::isDisabled)).isFalse();
        window.click("Back");
        window.click("#choices");
        window.robot.push(KeyCode.ESCAPE);
        window.find("#back-to-task");
        window.find("#tokenTable");
        assertThat(workspace.rotations().records().all()).isEmpty();
    }

    @Test
    @Exhaustive
    void aTrialThatWasInterruptedHasItsTokenRestoredAtTheStart() {
        admin.writes = Crash.at("after DELETE /v1/acl/token");
        assertThatThrownBy(() ->
                        admin.rotate("Storefront configuration", "--to", "kv:storefront/consul-token", "--trial", "1s"))
                .isInstanceOf(Crash.class);
        String old = workspace.rotations().records().all().get(0).old().accessor();
        assertThat(workspace.tokens().list(Demo.CLUSTER).find(old)).isEmpty();

        window.open(admin.wiring());

        window.awaitText("Its trial was interrupted; the old token has been restored");
        assertThat(workspace.tokens().list(Demo.CLUSTER).find(old)).isPresent();
        window.screenshot("rotations-interrupted");
        window.click("Resume");
        window.awaitText("Rotated.");
        assertThat(workspace.rotations().records().unfinished()).isEmpty();
    }

    @Test
    @Exhaustive
    void closingTheWindowDuringATrialAsksAndRestoresTheToken() {
        open();
        window.fill("#search", "Storefront configuration");
        window.click("Rotate…");
        window.awaitText("kv:storefront/consul-token");
        window.choose("#trial", "Watch for 30 minutes");
        window.click("Show the plan");
        window.click("Start the rotation");
        window.find("#restore-now");
        window.run(() -> window.stage().fireEvent(new WindowEvent(window.stage(), WindowEvent.WINDOW_CLOSE_REQUEST)));
        window.screenshot("closing");
        window.click("Pause and close");
        window.close();
        Rotation rotation = workspace.rotations().records().all().get(0);
        assertThat(rotation.state()).isEqualTo(State.PAUSED);
        assertThat(workspace.tokens().list(Demo.CLUSTER).all())
                .extracting(ListedToken::accessor)
                .contains(rotation.old().accessor());
    }

    @Test
    void aClusterThatIsGoneShowsItsErrorAndCanBeRemoved() {
        open();
        window.find("#tokenTable");
        demo.close();
        window.click("#refresh");
        window.find("Try again");
        window.screenshot("tokens-error");
        window.click("#settingsTab");
        window.click("#remove-cluster");
        window.click("#dialog-confirm");
        window.click("#tokensTab");
        window.find("#connect");
        assertThat(workspace.clusters().saved().all()).isEmpty();
    }

    private void open() {
        window.open(admin.wiring(), main -> main.showDemo(workspace, Secret.of("demo")));
        window.click("#tokensTab");
    }

    private String clipboard() {
        return window.onFx(() -> Clipboard.getSystemClipboard().getString());
    }
}
