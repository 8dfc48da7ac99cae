package dev.keyturn.ui.nodes;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cluster.disk.NodeState;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.inventory.ItemTexts;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Shows which nodes the chosen cluster has, and whether Keyturn can reach, read and fix each. */
public final class NodesView extends VBox {
    private final ViewContext desk;
    private final Session session;
    private final InventoryModel inventory;
    private final BackgroundTask surveying = new BackgroundTask();
    private final Label summary = Views.paragraph("", "muted");
    private final TextField search = new TextField();
    private final Notice unchecked = new Notice();
    private final TableView<NodeRow> table = new TableView<>();
    private final Placeholder state = new Placeholder();
    private final VBox details = new VBox();
    private Cancellation cancellation = new Cancellation();
    private List<NodeState> nodes = List.of();
    private String shownCluster = "";
    private boolean stale = true;

    public NodesView(ViewContext desk, InventoryModel inventory) {
        this.desk = desk;
        this.session = desk.session();
        this.inventory = inventory;
        search.setId("node-filter");
        search.getStyleClass().add("find");
        search.setPromptText(Texts.get("picker.search"));
        search.setAccessibleText(search.getPromptText());
        Button again = Views.button(Texts.get("nodes.again"), this::load);
        again.setId("check-nodes");
        again.disableProperty().bind(surveying.running());
        HBox header = new HBox(
                Views.growing(new VBox(Views.label(Texts.get("view.nodes"), "page-title"), summary)), search, again);
        header.getStyleClass().add("page-header");
        setUpTable();
        StackPane body = new StackPane(table, state);
        setVgrow(body, Priority.ALWAYS);
        details.getStyleClass().add("panel");
        details.setMinHeight(USE_PREF_SIZE);
        getStyleClass().add("page");
        getChildren().addAll(header, unchecked, body, details);
        Views.onChange(this::refill, search.textProperty(), inventory.chosen);
        Views.onChange(
                () -> {
                    stale = true;
                    loadIfStale();
                },
                session.cluster,
                session.clusters,
                session.hosts);
        Views.onChange(this::loadIfStale, sceneProperty());
        Views.onChange(search::clear, session.cluster);
        showDetails(null);
    }

    public void showOnly(String node) {
        search.setText(node);
    }

    public void load() {
        String cluster = session.cluster.get();
        cancellation.cancel();
        Cancellation own = new Cancellation();
        cancellation = own;
        stale = false;
        if (!cluster.equals(shownCluster)) {
            cover();
            state.loading(Texts.get("nodes.testing"));
        }
        surveying.start(
                () -> session.workspace.hosts().survey(cluster, own),
                found -> {
                    shownCluster = cluster;
                    nodes = found.nodes();
                    state.hide();
                    table.setVisible(true);
                    unchecked.showUnchecked(found.unchecked());
                    summary.setText(Texts.get(
                            "nodes.summary",
                            PlainText.count(nodes.size(), "node"),
                            cluster,
                            nodes.stream()
                                    .filter(node -> node.unreachable() == null)
                                    .count(),
                            nodes.stream().filter(NodeState::isReadable).count(),
                            nodes.stream().filter(NodeState::isFixable).count()));
                    refill();
                },
                failure -> {
                    cover();
                    state.failed(
                            failure,
                            this::load,
                            Views.button(Texts.get("tokens.edit"), desk.navigation()::editCluster));
                });
    }

    private void loadIfStale() {
        if (stale && getScene() != null && session.chosenCluster().isPresent()) {
            load();
        }
    }

    private void cover() {
        shownCluster = "";
        nodes = List.of();
        summary.setText("");
        unchecked.clear();
        table.setVisible(false);
        refill();
    }

    private void refill() {
        String selected = Optional.ofNullable(table.getSelectionModel().getSelectedItem())
                .map(row -> row.node().name())
                .orElse("");
        Predicate<String> wanted = ListedToken.search(search.getText());
        table.getItems()
                .setAll(NodeRow.of(
                        nodes.stream()
                                .filter(node -> wanted.test(String.join(" ", node.name(), node.role(), node.release())
                                        .toLowerCase(Locale.ROOT)))
                                .toList(),
                        inventory.chosen.get(),
                        shownCluster));
        table.sort();
        Stream.of(search.getText(), selected)
                .flatMap(name -> table.getItems().stream()
                        .filter(row -> row.node().name().equals(name)))
                .findFirst()
                .ifPresentOrElse(table.getSelectionModel()::select, table.getSelectionModel()::selectFirst);
    }

    private void setUpTable() {
        table.setId("nodeTable");
        table.setAccessibleText(Texts.get("view.nodes"));
        table.setFixedCellSize(38);
        table.setPlaceholder(Views.label(Texts.get("picker.none"), "muted"));
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        Views.column(
                column("name", 110, 600),
                Comparator.comparing(row -> row.node().name()),
                row -> PlainText.line(row.node().name()));
        Views.column(
                column("role", 64, 90),
                Comparator.comparing(row -> row.node().role()),
                row -> row.node().role());
        Views.column(
                column("release", 130, 220),
                Comparator.comparing(row -> row.node().release()),
                row -> PlainText.line(row.node().release()));
        Views.cells(
                column("ends", 124, 200),
                Comparator.comparing(row -> row.certificate() == null
                        ? Instant.MAX
                        : row.certificate().end()),
                (cell, row) -> {
                    InventoryItem item = row.certificate();
                    if (item != null && item.isPressing()) {
                        cell.setGraphic(ItemTexts.badge(item));
                    } else {
                        cell.setText(item == null ? "\u2013" : ItemTexts.left(item.end(), session.now()));
                    }
                });
        badges("reach", NodeRow::reach, row -> row.node().unreachable() == null);
        badges("read", NodeRow::read, row -> row.node().isReadable());
        badges("fix", NodeRow::fix, row -> row.node().isFixable());
        Views.cells(
                column("need", 160, 160),
                Comparator.comparing(NodeRow::need),
                (cell, row) -> remedy(row).ifPresent(button -> {
                    button.setFocusTraversable(false);
                    cell.setGraphic(button);
                }));
        table.getSelectionModel().selectedItemProperty().subscribe(this::showDetails);
        table.setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.ENTER) {
                Optional.ofNullable(table.getSelectionModel().getSelectedItem())
                        .flatMap(this::remedy)
                        .ifPresent(Button::fire);
            }
        });
    }

    private void badges(String key, Function<NodeRow, Label> badge, Predicate<NodeRow> works) {
        Views.cells(
                column(key, 76, 110),
                Comparator.comparing(works::test),
                (cell, row) -> cell.setGraphic(badge.apply(row)));
    }

    private TableColumn<NodeRow, NodeRow> column(String key, double least, double most) {
        TableColumn<NodeRow, NodeRow> column = new TableColumn<>(Texts.get("nodes.column." + key));
        column.setMinWidth(least);
        column.setPrefWidth(least);
        column.setMaxWidth(most);
        table.getColumns().add(column);
        return column;
    }

    private Optional<Button> remedy(NodeRow row) {
        Runnable action = switch (row.need()) {
            case CONNECTION -> desk.navigation()::editCluster;
            case RENEWAL -> () -> renew(row);
            case HOST_FIX, HOST_ACCESS ->
                () -> desk.navigation().editHostAccess(row.node().machine());
            case NOTHING -> null;
        };
        return Optional.ofNullable(action)
                .map(run -> Views.button(Texts.of("nodes.need", row.need()), run, "row-action"));
    }

    private void renew(NodeRow row) {
        desk.navigation().renew(shownCluster, List.of(row.node().name()), null);
    }

    private void showDetails(@Nullable NodeRow row) {
        Views.show(details, row != null);
        if (row != null) {
            Label text = Views.paragraph(
                    PlainText.shorten(String.join("\n", row.details(session.now())), 900), "panel-body");
            details.getChildren()
                    .setAll(
                            Views.panelHeader(
                                    PlainText.shorten(PlainText.line(row.node().name()), 50),
                                    Views.button(
                                            Texts.get("nodes.host.edit"),
                                            () -> desk.navigation()
                                                    .editHostAccess(row.node().machine()),
                                            "row-action"),
                                    Views.button(Texts.get("cert.renew"), () -> renew(row), "row-action")),
                            text);
        }
    }
}
