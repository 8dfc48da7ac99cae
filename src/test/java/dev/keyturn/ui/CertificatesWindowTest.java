package dev.keyturn.ui;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.javafx.scene.input.DragboardHelper;
import com.sun.javafx.tk.Toolkit;
import dev.keyturn.app.Workspace;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.LastScans;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.demo.Demo;
import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Openssl;
import dev.keyturn.lab.RealCockroach;
import dev.keyturn.lab.RealServers;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.issue.InMemoryCa;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Preferences;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javafx.geometry.Bounds;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.input.Clipboard;
import javafx.scene.input.DataFormat;
import javafx.scene.input.DragEvent;
import javafx.scene.input.Dragboard;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.TransferMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The Overview, Authorities and Expiry views, with a handful of certificates and with very many. */
class CertificatesWindowTest {
    private final Instant now = Instant.now();

    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final WindowDriver window = new WindowDriver();

    private final InMemoryCa root = new InMemoryCa("Acme Root", days(-900), days(2700));
    private final InMemoryCa issuing = root.intermediate("Acme Issuing", days(-300), days(60));

    @BeforeEach
    void trustTheRoot() {
        admin.environment.put(
                "SSL_CERT_FILE",
                admin.file("roots.pem", Certificates.toPem(List.of(root.certificate())))
                        .toString());
        admin.workspace();
    }

    @Test
    @Exhaustive
    void fiveCertificatesArePastedJudgedComparedAndExported() {
        window.open(admin.wiring());
        window.click("Inspect files or addresses…");
        window.fill("#targets", admin.path("absent.pem").toString());
        window.click("Add and scan");
        window.awaitText("absent.pem: ");
        window.screenshot("watch-failed");
        window.fill(
                "#targets",
                authorities()
                        + leaf(issuing, "shop.acme.test", 200)
                        + leaf(issuing, "mail.acme.test", 3)
                        + leaf(root, "vpn.acme.test", 300));
        window.click("Add and scan");
        window.awaitText("Scanned just now.");
        assertThat(((Label) window.find("#count-critical")).getText()).isEqualTo("1");
        window.screenshot("overview-5");
        window.click("Show remedy");
        window.awaitText("Alternative names");
        window.screenshot("item-details");
        window.robot.push(KeyCode.ESCAPE);

        window.click("#authoritiesTab");
        window.click("shop.acme.test");
        window.awaitText("Limited by\nAcme Issuing");
        window.screenshot("authorities-5");
        window.click("Compare…");
        window.click("mail.acme.test");
        window.screenshot("authorities-comparing");
        window.click("Compare");
        window.awaitText("\u2260 Not after");
        assertThat(window.text()).doesNotContain("\u2260 Issuer\n");
        window.screenshot("compare");
        window.click("Close");
        window.click("Acme Root");
        window.click("Copy PEM");
        assertThat(window.onFx(() -> Clipboard.getSystemClipboard().getString()))
                .isEqualTo(Cert.of(root.certificate()).pem());

        window.click("#expiryTab");
        window.awaitText("3 of 5 will have stopped working");
        window.screenshot("expiry-5");
        dragMarkerTo(30);
        window.awaitText("1 of 5 will have stopped working");
        dragMarkerTo(330);
        window.awaitText("4 of 5 will have stopped working");
        window.fill(
                "#markerDate",
                LocalDate.now(ZoneId.systemDefault()).plusYears(9).toString());
        window.robot.push(KeyCode.ENTER);
        window.awaitText("5 of 5 will have stopped working");
        window.screenshot("expiry-decade");
        window.click("Table");
        window.awaitText("Stopped");
        assertThat(window.text().lines()).doesNotContain("Works");
        window.fill("#expirySearch", "acme.test issuing");
        window.awaitText("2 of 2 will");
        window.screenshot("expiry-table");

        Path file = admin.file("out.csv", "mine");
        window.click("#export");
        window.choose("#export-format", "CSV");
        window.fill("#export-path", file.toString());
        window.click("#dialog-confirm");
        window.awaitText("That file exists.");
        window.screenshot("export");
        assertThat(file).hasContent("mine");
        window.click("#dialog-confirm");
        await().untilAsserted(() -> assertThat(Io.read(file))
                .contains("shop.acme.test", "mail.acme.test")
                .doesNotContain("vpn"));

        window.click("#watch");
        window.screenshot("watch");
        window.click(".unwatch");
        window.click("Close");
        window.awaitText("Nothing to look at yet");
        assertThat(admin.workspace().expiries().watched().all()).isEmpty();
    }

    @Test
    void aFileThatIsDroppedOnTheWindowIsScanned() {
        Path file = admin.file("dropped.pem", leaf(root, "dropped.acme.test", 200));
        window.open(admin.wiring());
        Node target = window.find("Connect to your first cluster");

        // The event is made here, because the headless toolkit's own dragging throws at times.
        window.run(() -> {
            Dragboard board =
                    DragboardHelper.createDragboard(Toolkit.getToolkit().createLocalClipboard());
            board.setContent(Map.of(DataFormat.FILES, List.of(file.toFile())));
            target.fireEvent(
                    new DragEvent(DragEvent.DRAG_DROPPED, board, 0, 0, 0, 0, TransferMode.COPY, null, null, null));
        });
        window.click("Add and scan");

        window.awaitText("dropped.acme.test");
    }

    @Test
    @Exhaustive
    void fiveThousandCertificatesAreSearchedAndOpened() {
        Path file = admin.file(
                "many.pem",
                authorities()
                        + IntStream.range(0, 4998)
                                .parallel()
                                .mapToObj(i -> leaf(
                                        i % 4 == 0 ? issuing : root,
                                        "host-%04d.acme.test".formatted(i),
                                        2 + i * 7 % 700))
                                .collect(joining()));
        admin.run("cert", "watch", file.toString()).exits(0);
        window.open(admin.wiring());
        window.awaitText("Scanned just now.");
        window.screenshot("overview-5000");
        window.click("#expiryTab");
        window.awaitText("of 5,000 will have stopped working");
        window.choose("#grouping", "By issuer");
        window.click("#timeline");
        window.find("Copy PEM");
        window.robot.push(KeyCode.ESCAPE).push(KeyCode.END);
        window.screenshot("expiry-5000");
        window.click("#authoritiesTab");
        window.awaitText("signed 3,749");
        window.screenshot("authorities-5000");
        window.fill("#certificateSearch", "host-4996");
        window.click("host-4996.acme.test");
        window.awaitText("CN=host-4996.acme.test");
    }

    @Test
    @Exhaustive
    void aKeptScanOfFiftyThousandShowsAtOnceAndStaysFluid() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            admin.run("cert", "watch", "127.0.0.1:" + silent.getLocalPort()).exits(0);
            List<InventoryItem> items = IntStream.range(0, 50_000)
                    .mapToObj(i -> new InventoryItem(
                            "r" + i,
                            InventoryItem.Kind.REPORTED,
                            "bar " + i,
                            null,
                            "CA " + i % 9,
                            days(-i % 90),
                            days(1 + i % 800),
                            "",
                            null,
                            List.of(new Sighting("", "", Sighting.How.LOADED, "node-" + i % 500)),
                            List.of()))
                    .toList();
            ScanResult kept = new ScanResult(
                    "", now.minus(Duration.ofMinutes(190)), items, List.of(), List.of(), List.of(), List.of());
            Preferences.open(admin.state(), Admin.PASSPHRASE, Admin.CHEAP, WriteObserver.logging())
                    .change(LastScans.FILE, last -> last.with(List.of(kept)));
            window.open(admin.wiring());
            window.click("Stop the scan");
            window.awaitText("Scanned 3 hours ago.");
        }
        window.click("#expiryTab");
        window.awaitText("of 50,000 will");
        Node chart = window.find("#timeline");
        List<Duration> costs = new ArrayList<>();
        for (KeyCode code :
                List.of(KeyCode.END, KeyCode.PAGE_UP, KeyCode.MINUS, KeyCode.PLUS, KeyCode.LEFT, KeyCode.HOME)) {
            for (boolean shift : List.of(false, true)) {
                costs.add(window.cost(() ->
                        chart.fireEvent(new KeyEvent(KeyEvent.KEY_PRESSED, "", "", code, shift, false, false, false))));
            }
        }
        TextField search = (TextField) window.find("#expirySearch");
        costs.add(window.cost(() -> search.setText("r49999")));
        window.awaitText("of 1 will");
        Label count = (Label) window.find("#stopped");
        long before = window.cpuTime();
        window.run(search::clear);
        await().until(() -> window.onFx(count::getText).contains("of 50,000 will"));
        costs.add(Duration.ofNanos(window.cpuTime() - before));
        System.out.println("FX thread time for each scroll, zoom, marker move and search of 50,000 bars, in ms: "
                + costs.stream().map(Duration::toMillis).toList());
        assertThat(costs).allMatch(cost -> cost.toMillis() < 300);
    }

    @Test
    @Exhaustive
    void theDemoHasAStoryToFind() {
        try (Demo demo = new Demo()) {
            Workspace workspace = admin.workspace();
            workspace.clusters().add(demo.saved(), false);
            workspace.expiries().watch(List.of(new ScanTarget.Place(demo.certificateFile())), List.of());
            window.open(admin.wiring(), main -> main.showDemo(workspace, Secret.of("demo")));
            window.awaitText("Scanned just now.");
            assertThat(window.text()).contains("Expiring", "Old root", "has not been scanned for ghost services");
            window.click("#authoritiesTab");
            window.click("Example Corp Root");
            window.screenshot("authorities-untrusted");
            window.click("Trust");
            await().untilAsserted(() ->
                    assertThat(window.text()).contains("trusted root Example").doesNotContain("Untrusted"));
            window.click("#overviewTab");
            window.screenshot("overview");
            window.click("#expiryTab");
            window.screenshot("expiry");
            window.click("#authoritiesTab");
            window.awaitText("Cross-signed");
            window.screenshot("authorities");
            window.click("Example Corp Root");
            assertThat(window.onFx(
                            () -> window.stage().getScene().lookup("#rollOver").isDisabled()))
                    .isTrue();
            window.click("Who trusts whom");
            window.awaitText("simulated/web-2");
            window.screenshot("trust");
            window.click("#overviewTab");
            Node before = window.find("Scan for ghosts");
            window.run(before::requestFocus);
            admin.run("token", "max-age", "500d").exits(0);
            window.awaitText("2 tokens past the maximum age");
            assertThat(window.onFx(before::getScene)).isNull();
            window.robot.push(KeyCode.SPACE);
            window.awaitText("Going unchecked");
            window.click("#overviewTab");
            await().until(() -> ((Label) window.find("#count-ghosts")).getText().matches("[1-9]"));
        }
    }

    @Test
    @RealServers
    void aRealCockroachIsConnectedAndOffersOnlyItsOwnViews() {
        try (RealCockroach cockroach = new RealCockroach("a")) {
            window.open(admin.wiring());
            window.click("#connect");
            window.click("Server name, client certificate and agent addresses");
            window.screenshot("connect-more");
            window.click("CockroachDB instead");
            window.fill("#name", "db");
            window.fill("#addresses", cockroach.http("a"));
            window.choose("#login", "Session cookie");
            window.fill("#secret", cockroach.cookie());
            window.click("Test connection");
            window.awaitText("unknown CA");
            window.fill("#caFile", cockroach.file("a/ca.crt"));
            window.click("Test connection");
            window.awaitText("and found 1 node.");
            window.screenshot("connect-cockroach");
            window.click("Save");
            window.awaitText("Scanned just now.");
            assertThat(window.text()).doesNotContain("Tokens");
            window.click("#authoritiesTab");
            window.click("node");
            window.awaitText(new Openssl(cockroach.folder).facts("a/node.crt").substring(0, 64));
            window.click("#settingsTab");
            window.click("#add-host");
            window.fill("#nodes", "*");
            window.choose("#local", "On this workstation");
            window.fill("#certsDir", cockroach.file("a"));
            window.click("Test access");
            window.awaitText("It works on 1 of 1 node.");
            window.screenshot("host-cockroach");
            window.click("Cancel");
            window.click("#edit-cluster");
            window.click("Save");
            window.click("#activityTab");
            window.awaitText("Changed the connection");
            assertThat(((SavedCockroach)
                                    admin.workspace().clusters().directory().choose("db"))
                            .login())
                    .isEqualTo("cookie");
        }
    }

    @Test
    void aSpareThatCannotBeWrittenIsAWarningInACommandAndInTheWindow() throws IOException {
        Files.delete(admin.state().spare());
        Files.createDirectory(admin.state().spare());

        assertThat(admin.run("ca", "create", "--name", "Kept").exits(0).err())
                .containsOnlyOnce("warning: the preferences are saved, but have no spare copy");
        window.open(admin.wiring());

        window.awaitText("The preferences are saved, but have no spare copy");
        window.screenshot("spare-warning");
        assertThat(admin.workspace().signers().saved().all()).hasSize(1);
    }

    @Test
    void theViewsFollowTheChosenClusterAndARolloverIsOfTheSelectedCa() {
        try (Demo demo = new Demo();
                SimulatedCluster other = new SimulatedCluster()) {
            other.addAgent("s1", true, other.management());
            admin.workspace().clusters().add(other.describe("another", other.management()), false);
            admin.workspace().clusters().add(demo.saved(), false);
            window.open(admin.wiring());
            window.awaitText("simulated has 1 critical finding");
            window.click("#authoritiesTab");
            window.awaitText("Simulated Consul Agent CA");
            assertThat(window.text()).doesNotContain("Consul CA 7");
            window.click("#overviewTab");
            window.click("Switch to it");
            window.click("#authoritiesTab");
            window.fill("#certificateSearch", "Consul CA 7");
            window.click("Consul CA 7");

            window.click("#rollOver");

            window.awaitText("Consul makes a new root");
            assertThat(((Label) window.find("#subtitle")).getText()).isEqualTo("simulated");
            window.screenshot("rollover-selected");
        }
    }

    /** From the axis, at the usual zoom: a tenth of the span is past, and a year is ahead. */
    private void dragMarkerTo(int days) {
        Node chart = window.find("#timeline");
        Bounds box = window.onFx(() -> chart.localToScreen(chart.getLayoutBounds()));
        double x = box.getMinX() + 273 + (box.getWidth() - 276) * (0.1 + 0.9 * days / 365);
        window.robot.drag(box.getMinX() + 500, box.getMinY() + 20).dropTo(x, box.getMinY() + 20);
    }

    private String authorities() {
        return Certificates.toPem(List.of(root.certificate(), issuing.certificate()));
    }

    private String leaf(InMemoryCa issuer, String name, int days) {
        return Certificates.toPem(
                issuer.issue(name, List.of(name), days(-20), days(days)).chain().subList(0, 1));
    }

    private Instant days(int count) {
        return now.plus(Duration.ofDays(count));
    }
}
