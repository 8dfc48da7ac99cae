package dev.keyturn.ui.overview;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.ghost.GhostCounts;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.inventory.ItemDetails;
import dev.keyturn.ui.inventory.ItemTexts;
import dev.keyturn.ui.inventory.ScanHeader;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.geometry.Insets;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Shows what needs the administrator today, across all clusters. Each row leads to its remedy. */
public final class OverviewView extends VBox {
    private static final int MOST_ROWS = 6;

    private final ViewContext desk;
    private final Session session;
    private final InventoryModel model;
    private final OverdueTokens tokens;
    private final VBox content = new VBox(14);

    public OverviewView(ViewContext desk, InventoryModel model, OverdueTokens tokens) {
        this.tokens = tokens;
        this.desk = desk;
        this.session = desk.session();
        this.model = model;
        ScrollPane scrolling = new ScrollPane(content);
        scrolling.setFitToWidth(true);
        setVgrow(scrolling, Priority.ALWAYS);
        // The scroll bar lies in the page's margin.
        setMargin(scrolling, new Insets(0, -16, 0, 0));
        content.setPadding(new Insets(0, 16, 0, 0));
        getStyleClass().add("page");
        getChildren().addAll(new ScanHeader(desk, model, Texts.get("view.overview"), model.inventory::get), scrolling);
        ScanHeader.acceptDrops(desk, this);
        Stream.<ObservableValue<?>>of(
                        model.inventory,
                        model.scanning(),
                        session.procedures,
                        tokens.found,
                        session.ghosts,
                        session.minute,
                        sceneProperty())
                .forEach(source -> source.subscribe((before, now) -> refill()));
    }

    /** The keyboard stays on its row, although the row is made anew. */
    private void refill() {
        if (getScene() == null) {
            return;
        }
        Node focused = getScene().getFocusOwner();
        boolean inside = focused != null && Views.lineage(focused).anyMatch(content::equals);
        fill();
        if (inside) {
            content.lookupAll(".button").stream()
                    .filter(button ->
                            button.getUserData() != null && button.getUserData().equals(focused.getUserData()))
                    .findFirst()
                    .orElse(content)
                    .requestFocus();
        }
    }

    private void fill() {
        Inventory inventory = model.inventory.get();
        boolean scanned = inventory.time().isPresent();
        List<FollowedProcedure> unfinished = session.procedures.get().stream()
                .filter(status -> !status.isFinished())
                .toList();
        List<GhostCounts.Last> ghostScans = session.consulClusters().stream()
                .flatMap(cluster -> session.ghosts.get().of(cluster.name()).stream())
                .toList();
        content.getChildren()
                .setAll(new HBox(
                        12,
                        tile("critical", scanned, inventory.count(Finding.Severity.CRITICAL), Tone.DANGER),
                        tile("warnings", scanned, inventory.count(Finding.Severity.WARNING), Tone.WARNING),
                        tile("unchecked", scanned, inventory.unchecked().size(), Tone.WARNING),
                        tile(
                                "ghosts",
                                !ghostScans.isEmpty(),
                                ghostScans.stream()
                                        .mapToInt(last -> last.ghosts().size())
                                        .sum(),
                                Tone.DANGER),
                        tile("rotations", true, unfinished.size(), Tone.WARNING)));
        Notice unchecked = new Notice();
        unchecked.showUnchecked(inventory.unchecked());

        List<Node> needs = new ArrayList<>();
        unfinished.forEach(status -> needs.add(row(
                status.badge(),
                status.status().journal() instanceof Rotation
                        ? Texts.get("overview.rotation", Texts.heading(status.title()))
                        : Texts.heading(status.title()),
                status.cluster(),
                Texts.get("unfinished.action"),
                () -> desk.navigation().showRotation(status.cluster(), status.id()))));
        List<InventoryItem> troubled = Stream.of(Finding.Severity.CRITICAL, Finding.Severity.WARNING)
                .flatMap(severity -> inventory.items().stream().filter(item -> item.has(severity)))
                .toList();
        troubled.stream()
                .limit(MOST_ROWS)
                .forEach(item -> needs.add(row(
                        ItemTexts.badge(item),
                        Texts.heading(item.name()) + " \u00b7 " + ItemTexts.where(item),
                        Texts.sentence(item.worst().orElseThrow().message()),
                        Texts.get("overview.remedy"),
                        () -> ItemDetails.open(desk, inventory, item))));
        tokens.found.get().forEach(found -> needs.addAll(overdueRows(found)));
        session.consulClusters().forEach(cluster -> ghostRow(cluster.name()).ifPresent(needs::add));
        content.getChildren()
                .addAll(
                        unchecked,
                        panel(
                                "overview.needs",
                                needs,
                                scanned ? "overview.calm" : "overview.waiting",
                                troubled.size() > MOST_ROWS ? Texts.get("overview.all", troubled.size()) : "",
                                ItemFilter.Sort.FINDINGS),
                        panel(
                                "overview.next",
                                next(inventory),
                                scanned ? "overview.undated" : "overview.waiting",
                                Texts.get("overview.timeline"),
                                ItemFilter.Sort.ALL));
        if (!inventory.notes().isEmpty()) {
            content.getChildren()
                    .add(Notice.of(
                            Tone.NEUTRAL,
                            Texts.get("overview.notes"),
                            "",
                            Views.lines(inventory.notes().stream()
                                    .map(Texts::sentence)
                                    .toList())));
        }
    }

    private List<Node> next(Inventory inventory) {
        Instant now = session.now();
        return inventory.items().stream()
                .filter(item -> item.end().isAfter(now) && item.stopsBy(item.end()))
                .limit(MOST_ROWS)
                .map(item -> row(
                        Views.label(ItemTexts.left(item.end(), now), "strong"),
                        Texts.heading(item.name()) + " \u00b7 " + ItemTexts.where(item),
                        ItemTexts.kind(item) + ", " + Texts.time(item.end())
                                + item.limit()
                                        .map(link -> ", " + Texts.get("overview.limit", Texts.heading(link.name())))
                                        .orElse(""),
                        Texts.get("overview.details"),
                        () -> ItemDetails.open(desk, inventory, item)))
                .toList();
    }

    private List<Node> overdueRows(OverdueTokens.Found found) {
        List<Node> rows = new ArrayList<>();
        List<ListedToken> overdue = found.overdue();
        if (!overdue.isEmpty()) {
            rows.add(row(
                    Tone.WARNING.badge(Texts.get("token.overdue"), Feather.CLOCK),
                    Texts.get("overview.overdue", PlainText.count(overdue.size(), "token"), found.cluster()),
                    PlainText.line(PlainText.few(
                            overdue.stream().map(each -> each.token().title()).toList())),
                    Texts.get("token.rotate"),
                    () -> {
                        session.choose(found.cluster());
                        if (overdue.size() == 1) {
                            desk.navigation().rotate(overdue.get(0));
                        } else {
                            desk.navigation().rotate(overdue);
                        }
                    }));
        }
        if (!found.trouble().isEmpty()) {
            rows.add(row(
                    Tone.WARNING.badge(Texts.get("overview.unchecked")),
                    Texts.get("overview.ages", found.cluster()),
                    Texts.sentence(found.trouble()),
                    Texts.get("retry"),
                    tokens::load));
        }
        return rows;
    }

    private Optional<Node> ghostRow(String cluster) {
        Optional<GhostCounts.Last> last = session.ghosts.get().of(cluster);
        Runnable scan = () -> desk.navigation().scanForGhosts(cluster);
        if (last.isEmpty()) {
            return Optional.of(row(
                    Tone.NEUTRAL.badge(Texts.get("overview.unscanned"), Feather.HELP_CIRCLE),
                    Texts.get("overview.ghosts.never", cluster),
                    Texts.get("overview.ghosts.never.text"),
                    Texts.get("overview.scan"),
                    scan));
        }
        int ghosts = last.get().ghosts().size();
        return ghosts == 0 && last.get().unchecked() == 0
                ? Optional.empty()
                : Optional.of(row(
                        ghosts > 0
                                ? Tone.DANGER.badge(Texts.get("overview.ghosts"))
                                : Tone.WARNING.badge(Texts.get("overview.unchecked")),
                        Texts.get(
                                ghosts > 0 ? "overview.ghosts.found" : "overview.ghosts.partly",
                                PlainText.count(ghosts, "ghost"),
                                cluster),
                        Texts.get(
                                "inventory.age",
                                Durations.roughly(Duration.between(last.get().time(), session.now()))),
                        Texts.get("overview.scan"),
                        scan));
    }

    private Node panel(String title, List<Node> rows, String empty, String link, ItemFilter.Sort sort) {
        HBox header = Views.panelHeader(Texts.get(title));
        if (!link.isEmpty()) {
            header.getChildren()
                    .add(Views.button(
                            link, () -> desk.navigation().showExpiry(sort), Styles.FLAT, Styles.ACCENT, "row-action"));
        }
        VBox panel = new VBox(header);
        panel.getStyleClass().add("panel");
        panel.getChildren()
                .addAll(rows.isEmpty() ? List.of(Views.paragraph(Texts.get(empty), "muted", "panel-body")) : rows);
        return panel;
    }

    private static Node row(Label status, String title, String text, String action, Runnable remedy) {
        HBox lead = new HBox(status);
        lead.setAlignment(Pos.CENTER_LEFT);
        lead.setMinWidth(135);
        VBox words = new VBox(1, Views.paragraph(title), Views.paragraph(text, "muted"));
        HBox.setHgrow(words, Priority.ALWAYS);
        Button button = Views.button(action, remedy, "row-action");
        button.setAccessibleText(action + ": " + status.getText() + ", " + title);
        button.setUserData(action + title);
        HBox row = new HBox(lead, words, button);
        row.getStyleClass().add("overview-row");
        return row;
    }

    /** A figure that is not known is a dash, never a zero. */
    private static Node tile(String key, boolean known, long count, Tone ifAny) {
        Label figure = Views.label(known ? "%,d".formatted(count) : "\u2013", "tile-figure");
        figure.setId("count-" + key);
        VBox tile = new VBox(figure, Views.label(Texts.get("overview." + key), "muted"));
        tile.getStyleClass().addAll("tile", (count > 0 ? ifAny : Tone.NEUTRAL).style());
        tile.setPrefWidth(100);
        HBox.setHgrow(tile, Priority.ALWAYS);
        return tile;
    }
}
