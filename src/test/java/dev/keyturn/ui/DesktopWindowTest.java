package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Simulation;
import dev.keyturn.ui.common.Texts;
import java.time.Duration;
import javafx.application.Application;
import javafx.geometry.Point2D;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TableView;
import javafx.scene.input.Clipboard;
import javafx.scene.input.ContextMenuEvent;
import javafx.scene.input.KeyCode;
import javafx.scene.input.MouseButton;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a desktop user expects of the window as a whole. */
class DesktopWindowTest {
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
    void menusAndShortcutsLeadOnAndWaitWhileADialogIsOpen() {
        window.open(admin.wiring());
        window.find("#tokensTab");
        window.robot.push(KeyCode.SHORTCUT, KeyCode.DIGIT2);
        window.awaitText("3 in simulated");
        window.robot.push(KeyCode.SHORTCUT, KeyCode.T);
        await().until(() -> admin.workspace().settings().dark());

        window.robot.push(KeyCode.ALT, KeyCode.H);
        window.pick("About Keyturn");
        window.awaitText(admin.state().log().toString());
        window.screenshot("about");
        window.robot
                .push(KeyCode.SHORTCUT, KeyCode.DIGIT9)
                .push(KeyCode.SHORTCUT, KeyCode.N)
                .push(KeyCode.ESCAPE);
        window.find("#tokenTable");

        window.robot.clickOn("_Cluster");
        window.pick(Texts.get("cert.rollover.ca"));
        window.choose("#cert-kind", Texts.of("cert.kind", CertRotation.Kind.CONNECT));
        window.screenshot("rollover-connect");
        window.robot.push(KeyCode.ESCAPE);

        window.robot.push(KeyCode.F1);
        window.click("First page and contents");
        window.click("find, audit, create and retire them");
        window.awaitText("Consul does not record who holds a token");
        window.screenshot("manual");
        window.click("secret stores");
        window.awaitText("Colleagues");
        assertThat(((ScrollPane) window.find("#manual")).getVvalue()).isPositive();
        window.robot.push(KeyCode.ESCAPE);
        window.robot.push(KeyCode.SHIFT, KeyCode.F1);
        window.awaitText("Search everything");
        window.screenshot("shortcuts");
    }

    @Test
    @Exhaustive
    void theSearchFindsWhatEachViewListsAndOpensIt() {
        RawConsul.Token payroll = simulation.admin.token("payroll export", "");
        String id = admin.rotate("agents", "--to", "manual:the safe").exits(3).text("id");
        window.open(admin.wiring());

        search("payroll", "payroll export");
        window.awaitText(payroll.accessor());
        search("server.dc1", "server.dc1.consul");
        window.awaitText("Simulated Consul Agent CA");
        window.robot.push(KeyCode.ESCAPE);
        search(id, "agents");
        window.awaitText("Waiting for you to place the new token's secret: the safe.");
        search("about", "About Keyturn");
        window.find("Copy these details");
        window.robot.push(KeyCode.ESCAPE).push(KeyCode.SHORTCUT, KeyCode.K);
        window.fill("#search-everything", "agent");
        window.awaitText("Up and Down choose");
        window.screenshot("search");
        window.fill("#search-everything", "no such thing");
        window.find("Nothing matches.");
    }

    @Test
    void aRowsMenuCopiesAndOffersWhatItsDetailsDo() {
        String accessor = simulation.admin.accessorsDescribed("agents").get(0);
        window.open(admin.wiring());
        window.click("#tokensTab");
        Node cell = window.find("agents");
        window.run(() -> cell.fireEvent(
                new ContextMenuEvent(ContextMenuEvent.CONTEXT_MENU_REQUESTED, 400, 300, 400, 300, false, null)));
        window.pick("Copy the accessor");
        assertThat(window.onFx(() -> Clipboard.getSystemClipboard().getString()))
                .isEqualTo(accessor);
        window.run(window.find("#tokenTable")::requestFocus);
        window.robot.push(KeyCode.SHIFT, KeyCode.F10);
        Node menu = window.robot.lookup(".context-menu").query();
        assertThat(window.onFx(() -> menu.localToScreen(0, 0).getY()
                        - cell.localToScreen(cell.getLayoutBounds()).getMaxY()))
                .as("the menu's distance below its row")
                .isBetween(-2.0, 20.0);
        window.pick("Rotate…");
        window.find("Show the plan");
    }

    @Test
    @Exhaustive
    void whatIsAboutToExpireIsAnnouncedUntilDismissedAndAgainWhenItIsUrgent() {
        admin.clock.advance(Duration.ofDays(180));
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.awaitText("and 2 more within 30 days");
        window.screenshot("expiring");
        window.click("Dismiss");
        assertThat(window.text()).doesNotContain("within 30 days");

        admin.workspace().changeSettings(settings -> settings.withLockAfter(Duration.ZERO));
        window.click("#settingsTab");
        window.awaitText("Never");
        admin.clock.advance(Duration.ofDays(17));
        window.click("Dismiss");
        admin.clock.advance(Duration.ofDays(5));
        window.awaitText("and 2 more have or will within 30 days");
        // The three can end in the same second, so any of them may be named.
        assertThat(window.text()).containsPattern("” on simulated/[cs]\\d expired ");
        window.click("Show");
        window.find("#timeline");
    }

    @Test
    @Exhaustive
    void aScanForGhostsGoesOnWhileAnotherClusterIsShown() {
        admin.workspace().clusters().add(simulation.cluster.describe("second", simulation.cluster.management()), false);
        window.open(admin.wiring());
        window.choose("#clusterChoice", "simulated");
        window.click("#servicesTab");
        window.click("Scan for ghosts");
        window.choose("#clusterChoice", "second");
        window.find("Scan for ghosts");
        window.choose("#clusterChoice", "simulated");
        window.awaitText("0 ghosts in simulated");
    }

    @Test
    void aDraggedColumnAndTheSizeAreThereAtTheNextStart() {
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.find("agents");
        double before = firstColumn();
        Point2D edge = window.robot
                .point(window.find(".table-column"))
                .atPosition(Pos.CENTER_RIGHT)
                .query();
        window.robot.drag(edge, MouseButton.PRIMARY).dropBy(-40, 0);
        double dragged = firstColumn();
        assertThat(dragged).isLessThan(before - 20);
        window.close();

        window.open(admin.wiring());
        window.click("#tokensTab");
        window.find("agents");
        assertThat(firstColumn()).isBetween(dragged - 3, dragged + 3);
        assertThat(Io.read(admin.state().window())).contains("width=1100", "height=700");
    }

    @ParameterizedTest
    @CsvSource({
        "'dark=true\nwidth=1300\nheight=750\nx=20\ny=30\nmaximized=false', 1300, true",
        "'width=9\nx=-90000\ny=NaN', 1100, false",
        "'width=\\u12', 1240, false"
    })
    void theStoredSizeIsTakenAsFarAsItMakesSense(String stored, double width, boolean dark) {
        Io.write(admin.state().window(), stored);
        admin.environment.remove("KEYTURN_PASSPHRASE_FILE");
        window.open(admin.wiring(), main -> {
            assertThat(window.stage().getWidth()).isEqualTo(width);
            assertThat(window.stage().getX() < 0).isFalse();
            main.show();
        });

        window.awaitText("Keyturn is locked");
        assertThat(window.onFx(Application::getUserAgentStylesheet).contains("dark"))
                .isEqualTo(dark);
        window.robot.push(KeyCode.SHORTCUT, KeyCode.Q);
        await().until(() -> !window.onFx(window.stage()::isShowing));
    }

    private double firstColumn() {
        TableView<?> table = (TableView<?>) window.find("#tokenTable");
        return window.onFx(() -> table.getColumns().get(0).getWidth());
    }

    private void search(String words, String title) {
        window.find("#tokensTab");
        await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
            window.robot.push(KeyCode.ESCAPE).push(KeyCode.SHORTCUT, KeyCode.K);
            window.fill("#search-everything", words);
            window.awaitText("Up and Down choose");
            Node card = window.find(".search-card");
            assertThat(window.onFx(() ->
                            card.lookup(".list-cell:selected .entry") instanceof Label entry ? entry.getText() : ""))
                    .isEqualTo(title);
        });
        window.robot.push(KeyCode.ENTER);
    }

    @Test
    @Exhaustive
    void aSecondPageKeepsTheFirst() {
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.click("agents");
        window.click("Rotate…");
        window.find("#next");
        window.click("#nodesTab");
        window.click("Gossip key…");
        window.click("Cancel");
        window.click("#back-to-task");
        window.awaitText("Rotate \u201cagents\u201d");
    }
}
