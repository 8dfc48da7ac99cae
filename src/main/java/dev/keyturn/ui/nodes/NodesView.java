package dev.keyturn.ui.nodes;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cluster.disk.NodeState;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.ResultPane;
import dev.keyturn.ui.common.RowTable;
import dev.keyturn.ui.common.Searchable;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.inventory.ItemTexts;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Shows which nodes the chosen cluster has, and whether Keyturn can reach, read and fix each. */
public final class NodesView extends PageView {
    private final InventoryModel inventory;
    private final BackgroundTask surveying = new BackgroundTask();
    private final TextField search = Views.withId("node-filter", Views.prompted("picker.search", new TextField()));
    private final RowTable<NodeRow> table = new RowTable<>("nodeTable", "view.nodes");
    private final ResultPane results = new ResultPane(table);
    private final VBox details = Views.styled(new VBox(), "panel");
    private Cancellation cancellation = new Cancellation();
    private List<NodeState> nodes = List.of();
    private String shownCluster = "";
    private boolean stale = true;

    public NodesView(ViewContext desk, InventoryModel inventory) {
        super(desk);
        this.inventory = inventory;
        Button again = Views.button(Texts.get("nodes.again"), this::refresh);
        again.disableProperty().bind(surveying.running());
        setUpTable();
        details.setMinHeight(USE_PREF_SIZE);
        Button gossip = Views.button(Texts.get("nodes.gossip"), desk.navigation()::rotateGossipKey);
        session.cluster.subscribe(
                name -> Views.show(gossip, session.chosenConsul().isPresent()));
        getChildren().addAll(header(Page.NODES, Views.styled(search, "find"), gossip, again), results, details);
        Views.onChange(this::refill, search.textProperty(), inventory.chosen);
        Runnable expire = () -> {
            stale = true;
            loadIfStale();
        };
        Views.onChange(expire, session.cluster, session.clusters, session.hosts);
        Views.onChange(this::loadIfStale, sceneProperty());
        Views.onChange(search::clear, session.cluster);
        showDetails(null);
    }

    /** An empty name shows all nodes. */
    @Override
    public void reveal(String node) {
        search.setText(node);
    }

    @Override
    public void refresh() {
        String cluster = session.cluster.get();
        cancellation.cancel();
        Cancellation own = new Cancellation();
        cancellation = own;
        stale = false;
        if (!cluster.equals(shownCluster)) {
            cover();
            results.state.loading(Texts.get("nodes.testing"));
        }
        surveying.start(
                () -> session.workspace.hosts().survey(cluster, own),
                found -> show(cluster, found.nodes(), found.unchecked()),
                failure -> {
                    cover();
                    results.state.failed(failure, this::refresh, desk.connectionButton());
                });
    }

    private void show(String cluster, List<NodeState> found, List<NotChecked> unchecked) {
        shownCluster = cluster;
        nodes = found;
        results.uncover(unchecked);
        long reached = nodes.stream().filter(node -> node.unreachable() == null).count();
        long read = nodes.stream().filter(NodeState::isReadable).count();
        long fixed = nodes.stream().filter(NodeState::isFixable).count();
        summary.setText(
                Texts.get("nodes.summary", PlainText.count(nodes.size(), "node"), cluster, reached, read, fixed));
        refill();
    }

    private void loadIfStale() {
        if (stale && getScene() != null && session.chosenCluster().isPresent()) {
            refresh();
        }
    }

    private void cover() {
        shownCluster = "";
        nodes = List.of();
        summary.setText("");
        results.cover();
        refill();
    }

    private void refill() {
        String selected = Optional.ofNullable(table.getSelectionModel().getSelectedItem())
                .map(row -> row.node().name())
                .orElse("");
        Searchable<NodeState> all =
                Searchable.of(nodes, node -> String.join(" ", node.name(), node.role(), node.release()));
        table.getItems().setAll(NodeRow.of(all.matching(search.getText()), inventory.chosen.get(), shownCluster));
        table.sort();
        Stream.of(search.getText(), selected)
                .flatMap(name -> table.getItems().stream()
                        .filter(row -> row.node().name().equals(name)))
                .findFirst()
                .ifPresentOrElse(table.getSelectionModel()::select, table.getSelectionModel()::selectFirst);
    }

    private void setUpTable() {
        table.setFixedCellSize(38);
        table.setPlaceholder(Views.label(Texts.get("picker.none"), "muted"));
        column("name", 110, 600).text(row -> PlainText.line(row.node().name()));
        column("role", 64, 90).text(row -> row.node().role());
        column("release", 130, 220).text(row -> PlainText.line(row.node().release()));
        column("ends", 124, 200).cells(Comparator.comparing(NodeRow::end), (cell, row) -> {
            InventoryItem item = row.certificate();
            if (item != null && item.isPressing()) {
                cell.setGraphic(ItemTexts.badge(item));
            } else {
                cell.setText(item == null ? "\u2013" : ItemTexts.left(item.end(), session.now()));
            }
        });
        column("reach", 76, 110).badge(Comparator.comparing(row -> row.node().unreachable() == null), NodeRow::reach);
        column("read", 76, 110).badge(Comparator.comparing(row -> row.node().isReadable()), NodeRow::read);
        column("fix", 76, 110).badge(Comparator.comparing(row -> row.node().isFixable()), NodeRow::fix);
        column("need", 160, 160)
                .cells(
                        Comparator.comparing(NodeRow::need),
                        (cell, row) -> remedy(row).ifPresent(button -> {
                            button.setFocusTraversable(false);
                            cell.setGraphic(button);
                        }));
        table.getSelectionModel().selectedItemProperty().subscribe(this::showDetails);
        table.onEnter(row -> remedy(row).ifPresent(Button::fire));
    }

    private RowTable.Column<NodeRow> column(String key, double least, double most) {
        return table.column("nodes.column." + key, least, least, most);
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
            Runnable editAccess =
                    () -> desk.navigation().editHostAccess(row.node().machine());
            Button edit = Views.button(Texts.get("nodes.host.edit"), editAccess, "row-action");
            Button renew = Views.button(Texts.get("cert.renew"), () -> renew(row), "row-action");
            String name = PlainText.shorten(PlainText.line(row.node().name()), 50);
            details.getChildren().setAll(Views.panelHeader(name, edit, renew, theftButton(row.node())), text);
        }
    }

    private Button theftButton(NodeState node) {
        Clusters clusters = session.workspace.clusters();
        String cluster = shownCluster;
        return node.unreachable() != null && node.unreachable().code() == ErrorCode.STOLEN_NODE_PRESENT
                ? Views.button(
                        Texts.get("nodes.replaced"),
                        () -> surveying.start(
                                () -> {
                                    clusters.markReplaced(cluster, node.name());
                                    return node;
                                },
                                any -> refresh(),
                                failure -> results.state.failed(failure, this::refresh)),
                        "row-action")
                : Views.button(
                        Texts.get("nodes.stolen"), () -> desk.navigation().lockOut(node.name()), "row-action");
    }
}
