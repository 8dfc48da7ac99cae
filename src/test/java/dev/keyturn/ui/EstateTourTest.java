package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.Timeline;
import dev.keyturn.demo.Demo;
import dev.keyturn.host.Hosts;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.token.journal.Timeouts;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.session.ClusterCa;
import dev.keyturn.ui.session.Page;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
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
            workspace.signers().importWithKey(Demo.CLUSTER, demo.authority(), demo.authority());
            requireFolding(
                    workspace
                            .expiries()
                            .scan(null, null, ExpiryThresholds.USUAL, step -> {}, Cancellation.never())
                            .items(),
                    nodes);
            window.open(admin.wiring(), main -> main.showDemo(workspace, Secret.of("demo")));
            window.awaitText("A dead secret is still in 2 settings");
            look("overview");
            window.click("#nodesTab");
            window.awaitText("Keyturn can reach %d, read %d".formatted(nodes + 4, nodes + 1));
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
            theOtherViews();
            renewWhatIsDue(demo);
            recoverFromARevocation(
                    workspace
                            .tokens()
                            .list(Demo.CLUSTER)
                            .choose("Nomad clients")
                            .accessor(),
                    nodes);
        }
    }

    private void recoverFromARevocation(String accessor, int nodes) {
        window.run(() -> window.desk().navigation().show(Demo.CLUSTER, Page.TOKENS, accessor));
        await().until(() -> window.holdersMarked("Found").size() == 2 * nodes);
        window.click("Revoke…");
        await().until(() -> window.holdersMarked("Stops working").size() == 2 * nodes);
        window.click("Revoke now");
        window.click("#successor");
        window.click("Deliver or dismiss…");
        window.awaitText("These still have the old secret");
        look("recovery");
        assertThat(window.onFx(() -> window.stage().getScene().getRoot().lookupAll(".dismiss-holder")))
                .hasSize(2);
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
    /** The application nodes' certificates are like the server's. */
    private static void requireFolding(List<InventoryItem> items, int nodes) {
        List<Timeline.Row> rows =
                Timeline.of(items, Timeline.Grouping.CLUSTER, Set.of()).rows();
        List<Timeline.Row> folded = rows.stream().filter(Timeline.Row::isFolded).toList();
        assertThat(folded)
                .singleElement()
                .satisfies(bar -> assertThat(bar.count()).isBetween(nodes, nodes + 1));
        assertThat(Timeline.of(
                                items,
                                Timeline.Grouping.CLUSTER,
                                Set.of(folded.get(0).likeness()))
                        .rows())
                .hasSize(rows.size() + folded.get(0).count() - 1);
    }

    private void theOtherViews() {
        window.click("#tokensTab");
        window.fill("#search", " ");
        window.click("Map");
        window.awaitText("Holders are known for");
        look("map");
        window.click("Audit");
        window.click(Texts.get("audit.run"));
        window.find(".remedy-overdue");
        look("audit");
        window.click("#servicesTab");
        window.click("Scan");
        window.awaitText("search-v1");
        look("ghosts");
        for (String view : List.of("join", "schedules", "activity", "settings")) {
            window.click("#" + view + "Tab");
            look(view);
        }
        window.run(() -> window.desk().navigation().editCluster());
        look("connection");
        window.click("Cancel");
        window.run(() -> window.desk().navigation().rotateOlderThan(Duration.ofDays(90)));
        window.click("Show the plan");
        window.find(".plan-summary");
        look("batch-plan");
        window.click("Cancel");
        window.run(() -> window.desk().navigation().rollOver(ClusterCa.inFiles(Demo.CLUSTER)));
        window.click("Show the plan");
        window.find(".plan-summary");
        look("rollover-plan");
        window.click("Cancel");
    }

    private void renewWhatIsDue(Demo demo) {
        Path file =
                Path.of(demo.environment().get(Hosts.SEARCH_ROOT).replace("{node}", "web-3"), "etc/consul.d/agent.pem");
        String before = Io.read(file);
        window.run(() -> window.desk().navigation().renew(Demo.CLUSTER, List.of("web-3"), null));
        window.click("Show the plan");
        window.find("#start");
        look("renewal-plan");
        window.click("#start");
        window.awaitText("Places proven to work: 1.");
        look("renewed");
        assertThat(Io.read(file)).isNotEqualTo(before);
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
    }
}
