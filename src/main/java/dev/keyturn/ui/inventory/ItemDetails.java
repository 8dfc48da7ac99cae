package dev.keyturn.ui.inventory;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.SignedCertificates;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.export.ExportFormat;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.CertDetails;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ClusterCa;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.ViewContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.event.ActionEvent;
import javafx.geometry.Insets;
import javafx.geometry.VPos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Separator;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Shows all that is known of one item: findings, path, where it was seen, who trusts it, and every field. */
public final class ItemDetails extends VBox {
    private static final int MOST_LINES = 50;
    private static final int LINES_AT_FIRST = 3;

    private final ViewContext desk;
    private final Inventory inventory;
    private final InventoryItem item;

    public ItemDetails(ViewContext desk, Inventory inventory, InventoryItem item, Node... actions) {
        this.desk = desk;
        this.inventory = inventory;
        this.item = item;
        Instant now = desk.session().now();
        Label title = Views.paragraph(Texts.heading(item.name()), "panel-title");
        Label kind = Tone.NEUTRAL.badge(Texts.of("item.kind", item.kind()), ItemTexts.icon(item));

        VBox body = new VBox(14);
        for (Finding finding : item.findings()) {
            Tone tone = ItemTexts.tone(finding.severity());
            body.getChildren()
                    .add(Notice.of(tone, Texts.sentence(finding.message()), Texts.sentence(finding.remedy())));
        }
        body.getChildren().add(grid(overview(now)));
        item.certificate().ifPresent(cert -> body.getChildren().addAll(new Separator(), grid(CertDetails.of(cert))));
        ScrollPane scrolling =
                Views.spoken(ItemTexts.summary(item, now), Views.reading(Views.styled(body, "panel-body")));
        setVgrow(scrolling, Priority.ALWAYS);

        FlowPane footer = new FlowPane(8, 8);
        footer.setMinHeight(USE_PREF_SIZE);
        footer.getStyleClass().add("panel-footer");
        footer.getChildren().addAll(buttons());
        footer.getChildren().addAll(actions);
        Views.show(footer, !footer.getChildren().isEmpty());
        getChildren().addAll(Views.panelHeader(title, kind), scrolling, footer);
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
        MenuItem name = RowMenu.copy("name", item.name());
        return item.hasCertificate() ? List.of(name, RowMenu.copy("fingerprint", item.id())) : List.of(name);
    }

    /** Returns what can be done with the item, the remedy for its findings first. */
    private List<Button> buttons() {
        List<Button> buttons = new ArrayList<>();
        (item.kind() == InventoryItem.Kind.AUTHORITY
                        ? Stream.concat(caRenewal().stream(), rollover().stream())
                        : renewal().stream())
                .forEach(buttons::add);
        buttons.stream()
                .limit(item.isPressing() ? 1 : 0)
                .forEach(remedy -> remedy.getStyleClass().add(Styles.ACCENT));
        item.sightings().stream()
                .filter(each -> !each.node().isEmpty()
                        && item.kind() != InventoryItem.Kind.AUTHORITY
                        && desk.session().clusterNames().contains(each.cluster()))
                .findFirst()
                .ifPresent(each -> buttons.add(
                        leaving("item.node", () -> desk.navigation().show(each.cluster(), Page.NODES, each.node()))));
        item.certificate().ifPresent(cert -> {
            Runnable save = () -> ExportDialog.open(desk, inventory.showing(List.of(item)), ExportFormat.PEM);
            buttons.add(SecretClipboard.button("item.copy", Feather.COPY, cert::pem, "row-action"));
            buttons.add(Views.button(Texts.get("item.save"), save, "row-action"));
        });
        if (item.kind() == InventoryItem.Kind.CERTIFICATE
                && item.sightings().stream().allMatch(each -> each.place().startsWith(SignedCertificates.LABEL))) {
            buttons.add(leaving(
                    "item.unwatch",
                    () -> desk.change(() -> desk.workspace().expiries().unwatch(List.of(item.id())), () -> {})));
        }
        if (isUntrustedRootOutsideClusters()) {
            buttons.add(leaving("item.trust", this::trust));
        }
        if (item.kind() == InventoryItem.Kind.TOKEN) {
            String cluster = item.sightings().get(0).cluster();
            buttons.add(leaving("item.token", () -> desk.navigation().show(cluster, Page.TOKENS, item.detail())));
        }
        return buttons;
    }

    /** Offers new dates for a root in the nodes' files, if its end is all that is wrong with it. */
    private Optional<Button> caRenewal() {
        return ClusterCa.of(item, inventory, desk.session())
                .filter(ca -> ca.kind() == CertRotation.Kind.CA
                        && item.isSelfIssued()
                        && item.worst().filter(Finding::isAboutTheEnd).isPresent())
                .map(ca -> leaving("cert.ca.renew", () -> desk.navigation().renewCa(ca.cluster())));
    }
    /** Offers a rollover for a CA that nodes trust and that has a finding. */
    private Optional<Button> rollover() {
        return ClusterCa.of(item, inventory, desk.session())
                .filter(ca -> item.isPressing())
                .map(ca -> leaving("cert.rollover", () -> desk.navigation().rollOver(ca)));
    }

    /** Offers a renewal for a certificate that nodes have in a file. Of several clusters, the chosen one goes first. */
    private Optional<Button> renewal() {
        Stream<String> clusters = item.sightings().stream()
                .filter(each -> item.kind() == InventoryItem.Kind.CERTIFICATE
                        && !each.node().isEmpty())
                .map(Sighting::cluster);
        return desk.session().preferredOf(clusters).map(cluster -> leaving("cert.renew", () -> renew(cluster)));
    }

    private void renew(String cluster) {
        List<String> nodes = item.sightings().stream()
                .filter(each -> each.cluster().equals(cluster) && !each.node().isEmpty())
                .map(Sighting::node)
                .distinct()
                .toList();
        // A user's certificate in a node's folder is renewed only if it is named.
        boolean ofUser = !item.certificate().orElseThrow().extensions().forServers();
        desk.navigation().renew(cluster, nodes, ofUser ? item.id() : null);
    }

    private void trust() {
        List<Cert> root = item.certificate().stream().toList();
        desk.change(() -> desk.workspace().expiries().trust(root), () -> {});
    }

    /** Returns a button that also closes the details, where they are a dialog. */
    private static Button leaving(String key, Runnable action) {
        return Views.button(Texts.get(key), action, "row-action", "leaves");
    }

    private boolean isUntrustedRootOutsideClusters() {
        return item.standing() != null
                && !item.standing().trusted()
                && item.isSelfIssued()
                && item.findings().stream().anyMatch(each -> each.code() == Finding.Code.UNTRUSTED)
                && item.sightings().stream().allMatch(each -> each.cluster().isEmpty());
    }

    private Map<String, String> overview(Instant now) {
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put(Texts.get("item.until"), PlainText.time(item.end(), now));
        item.limit().ifPresent(link -> facts.put(Texts.get("item.limit"), PlainText.line(link.name())));
        if (!item.hasCertificate()) {
            put(facts, "item.since", Stream.ofNullable(item.notBefore()).map(desk.session()::when));
            put(facts, "item.subject", Stream.ofNullable(item.subject()));
            put(facts, "item.issuer", Stream.ofNullable(item.issuer()));
        }
        if (item.kind() == InventoryItem.Kind.TOKEN) {
            put(facts, "item.accessor", Stream.of(item.detail()));
        }
        InventoryItem.Standing standing = item.standing();
        if (standing != null) {
            Stream<String> path = standing.above().stream()
                    .map(link -> Texts.get("item.link", link.name(), ItemTexts.left(link.notAfter(), now)));
            put(facts, "item.path", path);
        }
        if (standing != null && item.kind() == InventoryItem.Kind.AUTHORITY) {
            Stream<String> twins = inventory.items().stream()
                    .filter(other -> !other.id().equals(item.id())
                            && other.standing() != null
                            && other.standing().twins().equals(standing.twins()))
                    .map(other -> Texts.get("item.twin", ItemTexts.distinct(other), other.issuerName()));
            put(facts, "item.twins", twins);
            Stream<String> trusting = inventory.nodes().stream()
                    .filter(node -> node.roots().contains(item.id()))
                    .map(node -> node.fullName() + " (" + node.basis().brief() + ")");
            put(facts, "item.trusted", trusting);
        }
        put(facts, "item.seen", item.sightings().stream().map(Sighting::toString));
        return facts;
    }

    private static void put(Map<String, String> facts, String key, Stream<String> lines) {
        List<String> all = lines.toList();
        if (!all.isEmpty()) {
            String shown = all.stream().limit(MOST_LINES).map(PlainText::line).collect(joining("\n"));
            int more = all.size() - MOST_LINES;
            facts.put(Texts.get(key), more > 0 ? shown + "\n" + Texts.get("item.more", more) : shown);
        }
    }

    private static GridPane grid(Map<String, String> facts) {
        GridPane grid = new GridPane(10, 7);
        ColumnConstraints values = new ColumnConstraints(100, 100, Double.MAX_VALUE);
        values.setHgrow(Priority.ALWAYS);
        grid.getColumnConstraints().addAll(new ColumnConstraints(125), values);
        facts.forEach((name, value) -> {
            Label label = Views.paragraph(name, "muted");
            GridPane.setValignment(label, VPos.TOP);
            String text = PlainText.shorten(value.lines().map(PlainText::line).collect(joining("\n")), 8000);
            Label content = value.matches("\\p{XDigit}{16,}") ? Views.paragraph(text, "mono") : Views.paragraph(text);
            MenuItem copy = RowMenu.item(Texts.get("item.copy.value"), () -> SecretClipboard.copyText(value));
            content.setContextMenu(new ContextMenu(copy));
            grid.addRow(grid.getRowCount(), label, folded(content));
        });
        return grid;
    }

    /** A fact with a line for each node would bury the rest. */
    private static Node folded(Label content) {
        String whole = content.getText();
        if (whole.lines().count() <= LINES_AT_FIRST + 1) {
            return content;
        }
        content.setText(whole.lines().limit(LINES_AT_FIRST).collect(joining("\n")));
        Hyperlink more = new Hyperlink(Texts.get("item.unfold"));
        more.setPadding(Insets.EMPTY);
        more.setOnAction(event -> {
            content.setText(whole);
            content.requestFocus();
            Views.show(more, false);
        });
        return new VBox(content, more);
    }
}
