package dev.keyturn.ui.overview;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.ItemFilter.Sort;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.geometry.Insets;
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
        ScrollPane scrolling = Views.scrolling(content);
        setVgrow(scrolling, Priority.ALWAYS);
        // The scroll bar lies in the page's margin.
        setMargin(scrolling, new Insets(0, -16, 0, 0));
        content.setPadding(new Insets(0, 16, 0, 0));
        getStyleClass().add("page");
        getChildren().addAll(new ScanHeader(desk, model, Texts.get("view.overview"), model.inventory::get), scrolling);
        ScanHeader.acceptDrops(desk, this);
        Views.onChange(
                this::refill,
                model.inventory,
                model.scanning(),
                session.procedures,
                tokens.found,
                session.ghosts,
                session.minute,
                sceneProperty());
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
        List<InventoryItem> troubled = Stream.of(Finding.Severity.CRITICAL, Finding.Severity.WARNING)
                .flatMap(severity -> inventory.items().stream().filter(item -> item.has(severity)))
                .toList();
        List<Node> needs = new ArrayList<>();
        session.unfinished().forEach(procedure -> needs.add(procedureRow(procedure)));
        troubled.stream().limit(MOST_ROWS).forEach(item -> needs.add(troubledRow(item)));
        tokens.found.get().forEach(found -> needs.addAll(overdueRows(found)));
        session.consulClusters().forEach(cluster -> ghostRow(cluster.name()).ifPresent(needs::add));
        List<Node> next = inventory.items().stream()
                .filter(item -> item.end().isAfter(session.now()) && item.stopsBy(item.end()))
                .limit(MOST_ROWS)
                .map(this::nextRow)
                .toList();

        String all = troubled.size() > MOST_ROWS ? Texts.get("overview.all", troubled.size()) : "";
        String timeline = Texts.get("overview.timeline");
        List<Node> parts = content.getChildren();
        parts.clear();
        parts.add(tiles(inventory, scanned));
        parts.add(Notice.ofUnchecked(inventory.unchecked()));
        parts.add(panel("overview.needs", needs, scanned ? "overview.calm" : "overview.waiting", all, Sort.FINDINGS));
        parts.add(panel("overview.next", next, scanned ? "overview.undated" : "overview.waiting", timeline, Sort.ALL));
        if (!inventory.notes().isEmpty()) {
            List<String> notes = inventory.notes().stream().map(Texts::sentence).toList();
            parts.add(Notice.of(Tone.NEUTRAL, Texts.get("overview.notes"), "", Views.lines(notes)));
        }
    }

    private Node tiles(Inventory inventory, boolean scanned) {
        List<GhostCounts.Last> scans = session.consulClusters().stream()
                .flatMap(cluster -> session.ghosts.get().of(cluster.name()).stream())
                .toList();
        int ghosts = scans.stream().mapToInt(last -> last.ghosts().size()).sum();
        return new HBox(
                12,
                tile("critical", scanned, inventory.count(Finding.Severity.CRITICAL), Tone.DANGER),
                tile("warnings", scanned, inventory.count(Finding.Severity.WARNING), Tone.WARNING),
                tile("unchecked", scanned, inventory.unchecked().size(), Tone.WARNING),
                tile("ghosts", !scans.isEmpty(), ghosts, Tone.DANGER),
                tile("rotations", true, session.unfinished().size(), Tone.WARNING));
    }

    private Node procedureRow(FollowedProcedure procedure) {
        String title = Texts.heading(procedure.title());
        return row(
                procedure.badge(),
                procedure.status().journal() instanceof Rotation ? Texts.get("overview.rotation", title) : title,
                procedure.cluster(),
                Texts.get("unfinished.action"),
                () -> desk.navigation().showRotation(procedure.cluster(), procedure.id()));
    }

    private Node troubledRow(InventoryItem item) {
        String text = Texts.sentence(item.worst().orElseThrow().message());
        return itemRow(item, ItemTexts.badge(item), text, "overview.remedy");
    }

    private Node nextRow(InventoryItem item) {
        String limit = item.limit()
                .map(link -> ", " + Texts.get("overview.limit", Texts.heading(link.name())))
                .orElse("");
        Label left = Views.label(ItemTexts.left(item.end(), session.now()), "strong");
        return itemRow(item, left, ItemTexts.kind(item) + ", " + Texts.time(item.end()) + limit, "overview.details");
    }

    private Node itemRow(InventoryItem item, Label status, String text, String actionKey) {
        String title = Texts.heading(item.name()) + " \u00b7 " + ItemTexts.where(item);
        return row(
                status, title, text, Texts.get(actionKey), () -> ItemDetails.open(desk, model.inventory.get(), item));
    }

    private List<Node> overdueRows(OverdueTokens.Found found) {
        List<Node> rows = new ArrayList<>();
        List<ListedToken> overdue = found.overdue();
        if (!overdue.isEmpty()) {
            rows.add(row(
                    Tone.WARNING.badge(Texts.get("token.overdue"), Feather.CLOCK),
                    Texts.get("overview.overdue", PlainText.count(overdue.size(), "token"), found.cluster()),
                    Texts.few(overdue, each -> each.token().title()),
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
        if (ghosts == 0 && last.get().unchecked() == 0) {
            return Optional.empty();
        }
        String key = ghosts > 0 ? "overview.ghosts.found" : "overview.ghosts.partly";
        return Optional.of(row(
                ghosts > 0
                        ? Tone.DANGER.badge(Texts.get("overview.ghosts"))
                        : Tone.WARNING.badge(Texts.get("overview.unchecked")),
                Texts.get(key, PlainText.count(ghosts, "ghost"), cluster),
                Texts.get(
                        "inventory.age",
                        Durations.roughly(Duration.between(last.get().time(), session.now()))),
                Texts.get("overview.scan"),
                scan));
    }

    private Node panel(String title, List<Node> rows, String empty, String link, Sort sort) {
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
        HBox lead = Views.row(0, status);
        lead.setMinWidth(135);
        VBox words = Views.growing(new VBox(1, Views.paragraph(title), Views.paragraph(text, "muted")));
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
        return Views.growing(tile);
    }
}
