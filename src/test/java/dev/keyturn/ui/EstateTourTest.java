package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.demo.Demo;
import dev.keyturn.host.Hosts;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.token.journal.Timeouts;
import java.time.Duration;
import javafx.scene.control.TextField;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every view and every stage of a rotation on the demo's estate, with as many application nodes as {@code -Dnodes} says. */
class EstateTourTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    private String size;

    @Test
    @Exhaustive
    void likeNodesFoldAndEachScreenIsWhole() {
        int nodes = Integer.getInteger("nodes", 4);
        size = "-" + nodes;
        try (Demo demo = new Demo(nodes)) {
            admin.environment.putAll(demo.environment());
            admin.pace = new Timeouts(
                    Admin.QUICK.drain(),
                    Admin.QUICK.listening(),
                    Duration.ofMinutes(1),
                    Duration.ofMinutes(5),
                    Admin.QUICK.command());
            Workspace workspace = admin.workspace();
            workspace.clusters().add(demo.saved(), false);
            workspace.hosts().save(Demo.CLUSTER, demo.hostAccess().orElseThrow(), null);
            workspace.tokens().scan(Demo.CLUSTER);
            workspace.expiries().scan(null, null, ExpiryThresholds.USUAL, step -> {}, Cancellation.never());
            window.open(admin.wiring(), main -> main.showDemo(workspace, Secret.of("demo")));
            window.awaitText("A dead secret is still in 1 setting");
            look("overview");
            window.click("#nodesTab");
            window.awaitText("Keyturn can reach %d, read %d".formatted(nodes + 4, nodes));
            look("nodes");
            window.click("#authoritiesTab");
            window.awaitText("signed");
            look("authorities");
            window.click("#expiryTab");
            window.find("#timeline");
            look("expiry");
            window.click("#nodesTab");
            window.fill("#node-filter", "web-1");
            window.click("Add host access…");
            await().until(() -> ((TextField) window.find("#nodes")).getText().equals("web-1"));
            window.click("Cancel");
            window.click("#tokensTab");
            window.click("Nomad clients");
            window.awaitText(nodes + " nodes");
            assertThat(window.holdersMarked("Found")).hasSize(2 * nodes);
            look("token");
            window.click("Revoke…");
            await().until(() -> window.holdersMarked("Stops working").size() == 2 * nodes);
            look("revoke");
            window.click("Cancel");
            window.click("Rotate…");
            window.awaitText("Restart nomad");
            pickAFile(demo);
            look("holders");
            window.click("Show the plan");
            window.find(".remedy-add-holders");
            look("blocked");
            window.click("Cancel");
            rotateTheAgents(workspace, nodes);
        }
    }

    private void rotateTheAgents(Workspace workspace, int nodes) {
        window.fill("#search", "application nodes");
        window.awaitText("1 of ");
        window.click("Rotate…");
        window.find("#next");
        window.choose("#trial", "Watch for 30 minutes");
        window.click("Show the plan");
        window.awaitText(nodes + " nodes, about 30 minutes");
        look("plan");
        window.click("Start the rotation");
        await().atMost(Duration.ofMinutes(6))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> window.text().matches("(?s).*Restore now.*\\d synced.*"));
        assertThat(window.holdersMarked("Proven")).hasSize(nodes);
        look("trial");
        window.click("Restore now");
        window.find("#resume");
        look("restored");
        assertThat(workspace
                        .tokens()
                        .list(Demo.CLUSTER)
                        .find(workspace.rotations().records().all().get(0).old().accessor()))
                .isPresent();
        window.click("Close");
        window.click("#rotationsTab");
        look("rotations");
    }
    /** A node is picked from the list and a file by browsing it, and both outlast a visit to another view. */
    private void pickAFile(Demo demo) {
        window.choose("#kind", "File");
        window.click(".pick-nodes");
        window.click("app-001");
        look("nodes-picked");
        window.click("Choose");
        String etc = demo.environment().get(Hosts.SEARCH_ROOT).replace("{node}", "app-001") + "/etc/";
        window.fill("#place", etc);
        window.click("Browse…");
        window.click("nomad.d/");
        window.click("consul.hcl");
        look("browser");
        window.click("Choose");
        window.click("#activityTab");
        look("task-waiting");
        window.click("#back-to-task");
        assertThat(((TextField) window.find("#place")).getText()).isEqualTo(etc + "nomad.d/consul.hcl");
        window.click("#add-holder");
    }

    private void look(String screen) {
        window.screenshot("tour-" + screen + size);
        window.screenshotLarge("tour-" + screen + size);
    }
}
