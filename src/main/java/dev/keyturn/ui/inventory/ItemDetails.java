package dev.keyturn.ui.inventory;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.export.ExportFormat;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.CertDetails;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ClusterCa;
import dev.keyturn.ui.session.ViewContext;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.event.ActionEvent;
import javafx.geometry.VPos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Label;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Separator;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** All that is known of one item: findings, path, where it was seen, who trusts it, and every field. */
public final class ItemDetails extends VBox {
    private static final int MOST_LINES = 50;

    private final VBox body = new VBox(14);

    public ItemDetails(ViewContext desk, Inventory inventory, InventoryItem item, Node... actions) {
        Instant now = desk.session().now();
        Label title = Views.growing(Views.paragraph(Texts.heading(item.name()), "panel-title"));
        HBox header = new HBox(title, Tone.NEUTRAL.badge(Texts.of("item.kind", item.kind()), ItemTexts.icon(item)));
        header.getStyleClass().add("panel-header");

        item.findings()
                .forEach(finding -> body.getChildren()
                        .add(Notice.of(
                                ItemTexts.tone(finding.severity()),
                                Texts.sentence(finding.message()),
                                Texts.sentence(finding.remedy()))));
        body.getChildren().add(grid(overview(inventory, item, now)));
        item.certificate().ifPresent(cert -> body.getChildren().addAll(new Separator(), grid(CertDetails.of(cert))));
        body.getStyleClass().add("panel-body");
        ScrollPane scrolling = new ScrollPane(body);
        scrolling.setFitToWidth(true);
        scrolling.setFocusTraversable(true);
        scrolling.setAccessibleText(ItemTexts.summary(item, now));
        setVgrow(scrolling, Priority.ALWAYS);

        FlowPane footer = new FlowPane(8, 8);
        footer.setMinHeight(USE_PREF_SIZE);
        footer.getStyleClass().add("panel-footer");
        item.certificate()
                .ifPresent(cert -> footer.getChildren()
                        .addAll(
                                copyButton(cert),
                                Views.button(
                                        Texts.get("item.save"),
                                        () -> ExportDialog.open(
                                                desk, inventory.showing(List.of(item)), ExportFormat.PEM),
                                        "row-action")));
        if (isUntrustedRootOutsideClusters(item)) {
            footer.getChildren()
                    .add(Views.button(
                            Texts.get("item.trust"),
                            () -> new BackgroundTask()
                                    .run(
                                            () -> desk.session()
                                                    .workspace
                                                    .expiries()
                                                    .trust(item.certificate().stream()
                                                            .toList()),
                                            () -> desk.session().reload(() -> {}),
                                            desk.dialogs()::report),
                            "row-action",
                            "leaves"));
        }
        if (item.kind() == InventoryItem.Kind.TOKEN) {
            footer.getChildren()
                    .add(Views.button(
                            Texts.get("item.token"),
                            () -> desk.navigation()
                                    .showToken(item.sightings().get(0).cluster(), item.detail()),
                            "row-action",
                            "leaves"));
        }
        remedy(desk, inventory, item).ifPresent(button -> footer.getChildren().add(0, button));
        footer.getChildren().addAll(actions);
        Views.show(footer, !footer.getChildren().isEmpty());
        getChildren().addAll(header, scrolling, footer);
        getStyleClass().add("panel");
    }

    /** Shows the details as a dialog, for a view that has no room for it. */
    public static void open(ViewContext desk, Inventory inventory, InventoryItem item) {
        Button close = new Button(Texts.get("close"));
        close.getStyleClass().addAll("row-action", "leaves");
        ItemDetails details = new ItemDetails(desk, inventory, item, close);
        details.setMaxSize(760, 640);
        details.setAccessibleText(ItemTexts.name(item));
        Dialogs.Handle dialog = desk.dialogs().open(details, close, close::fire);
        details.lookupAll(".leaves")
                .forEach(button -> button.addEventFilter(ActionEvent.ACTION, event -> dialog.close()));
    }

    /** Returns the groups of a context menu, for a view that does not show the details. */
    public static List<List<MenuItem>> menu(ViewContext desk, Inventory inventory, InventoryItem item) {
        return List.of(
                List.of(RowMenu.item(Texts.get("overview.details"), () -> open(desk, inventory, item))),
                RowMenu.buttonsIn(new ItemDetails(desk, inventory, item)),
                copies(item));
    }

    public static List<MenuItem> copies(InventoryItem item) {
        return Stream.concat(
                        Stream.of(RowMenu.copy("name", item.name())),
                        item.certificate().map(cert -> RowMenu.copy("fingerprint", cert.sha256())).stream())
                .toList();
    }

    /**
     * Returns a renewal for a certificate that nodes have in a file, and a rollover for a CA that they trust and that has a
     * finding.
     */
    private static Optional<Button> remedy(ViewContext desk, Inventory inventory, InventoryItem item) {
        List<Sighting> onNodes =
                item.sightings().stream().filter(each -> !each.node().isEmpty()).toList();
        Optional<ClusterCa> ca = ClusterCa.of(item, inventory, desk.session());
        Optional<String> cluster = item.kind() == InventoryItem.Kind.AUTHORITY
                ? ca.map(ClusterCa::cluster)
                : onNodes.stream()
                        .filter(each -> item.kind() == InventoryItem.Kind.CERTIFICATE)
                        .map(Sighting::cluster)
                        .filter(desk.session().clusterNames()::contains)
                        .min(Comparator.comparing(
                                name -> !name.equals(desk.session().cluster.get())));
        boolean pressing = item.isPressing();
        String[] styles =
                pressing ? new String[] {"row-action", "leaves", Styles.ACCENT} : new String[] {"row-action", "leaves"};
        return cluster.filter(name -> pressing || item.kind() != InventoryItem.Kind.AUTHORITY)
                .map(name -> item.kind() == InventoryItem.Kind.AUTHORITY
                        ? Views.button(
                                Texts.get("cert.rollover"),
                                () -> desk.navigation().rollOver(ca.orElseThrow()),
                                styles)
                        : Views.button(
                                Texts.get("cert.renew"),
                                () -> desk.navigation()
                                        .renew(
                                                name,
                                                onNodes.stream()
                                                        .filter(each ->
                                                                each.cluster().equals(name))
                                                        .map(Sighting::node)
                                                        .distinct()
                                                        .toList(),
                                                // A user's certificate in a node's folder is renewed only if it is
                                                // named.
                                                item.certificate()
                                                        .filter(cert -> !cert.extensions()
                                                                .forServers())
                                                        .map(Cert::sha256)
                                                        .orElse(null)),
                                styles));
    }

    private static boolean isUntrustedRootOutsideClusters(InventoryItem item) {
        return item.standing() != null
                && !item.standing().trusted()
                && item.isSelfIssued()
                && item.findings().stream().anyMatch(each -> each.code() == Finding.Code.UNTRUSTED)
                && item.sightings().stream().allMatch(each -> each.cluster().isEmpty());
    }

    private static Button copyButton(Cert cert) {
        Button copy = new Button(Texts.get("item.copy"), new FontIcon(Feather.COPY));
        copy.getStyleClass().add("row-action");
        copy.setMinWidth(USE_PREF_SIZE);
        copy.setOnAction(event -> SecretClipboard.copyText(cert.pem(), copy));
        return copy;
    }

    private static Map<String, String> overview(Inventory inventory, InventoryItem item, Instant now) {
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put(Texts.get("item.until"), Texts.time(item.end()) + ", " + ItemTexts.left(item.end(), now));
        item.limit().ifPresent(link -> facts.put(Texts.get("item.limit"), PlainText.line(link.name())));
        if (!item.hasCertificate()) {
            Optional.ofNullable(item.notBefore())
                    .ifPresent(start -> facts.put(Texts.get("item.since"), Texts.time(start)));
            put(facts, "item.subject", Stream.ofNullable(item.subject()));
            put(facts, "item.issuer", Stream.ofNullable(item.issuer()));
            put(
                    facts,
                    "item.accessor",
                    Stream.of(item.detail()).filter(text -> item.kind() == InventoryItem.Kind.TOKEN));
        }
        InventoryItem.Standing standing = item.standing();
        if (standing != null) {
            put(
                    facts,
                    "item.path",
                    standing.above().stream()
                            .map(link -> Texts.get("item.link", link.name(), ItemTexts.left(link.notAfter(), now))));
        }
        if (standing != null && item.kind() == InventoryItem.Kind.AUTHORITY) {
            put(
                    facts,
                    "item.twins",
                    inventory.items().stream()
                            .filter(other -> !other.id().equals(item.id())
                                    && other.standing() != null
                                    && other.standing().twins().equals(standing.twins()))
                            .map(other -> Texts.get(
                                    "item.twin",
                                    ItemTexts.distinct(other),
                                    requireNonNull(other.standing()).issuerName())));
            put(
                    facts,
                    "item.trusted",
                    inventory.nodes().stream()
                            .filter(node -> node.roots().contains(item.id()))
                            .map(node -> node.cluster() + "/" + node.node() + " ("
                                    + node.basis().brief() + ")"));
        }
        put(facts, "item.seen", item.sightings().stream().map(Sighting::toString));
        return facts;
    }

    private static void put(Map<String, String> facts, String key, Stream<String> lines) {
        List<String> all = lines.toList();
        if (!all.isEmpty()) {
            facts.put(
                    Texts.get(key),
                    all.stream().limit(MOST_LINES).map(PlainText::line).collect(joining("\n"))
                            + (all.size() > MOST_LINES ? "\n" + Texts.get("item.more", all.size() - MOST_LINES) : ""));
        }
    }

    private static GridPane grid(Map<String, String> facts) {
        GridPane grid = new GridPane();
        grid.setHgap(10);
        grid.setVgap(7);
        ColumnConstraints values = new ColumnConstraints(100, 100, Double.MAX_VALUE);
        values.setHgrow(Priority.ALWAYS);
        grid.getColumnConstraints().addAll(new ColumnConstraints(125), values);
        facts.forEach((name, value) -> {
            Label label = Views.paragraph(name, "muted");
            GridPane.setValignment(label, VPos.TOP);
            String text = PlainText.shorten(value.lines().map(PlainText::line).collect(joining("\n")), 8000);
            Label content = value.matches("\\p{XDigit}{16,}") ? Views.paragraph(text, "mono") : Views.paragraph(text);
            MenuItem copy = new MenuItem(Texts.get("item.copy.value"));
            copy.setOnAction(event -> SecretClipboard.copyText(value));
            content.setContextMenu(new ContextMenu(copy));
            grid.addRow(grid.getRowCount(), label, content);
        });
        return grid;
    }
}
