package dev.keyturn.ui.services;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.ghost.Finding;
import dev.keyturn.ghost.GhostReport;
import dev.keyturn.ghost.GhostScan;
import dev.keyturn.ghost.Repair;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import javafx.fxml.FXML;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.SplitPane;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import org.kordamp.ikonli.feather.Feather;

/** Shows which registrations are ghosts, and what repairs them. A scan asks every agent, so it runs only on request. */
public final class ServicesController {
    private static final List<Duration> SETTLE_TIMES =
            List.of(Duration.ofSeconds(10), Duration.ofSeconds(30), GhostScan.SETTLE, Duration.ofMinutes(5));

    private final Session session;
    private final GhostDetailsController details;
    private final Duration usualSettle;
    private final Map<String, GhostScanState> scans = new HashMap<>();
    private final Parent root;

    @FXML
    private Label summary;

    @FXML
    private ComboBox<Duration> settle;

    @FXML
    private Button scan;

    @FXML
    private Notice unchecked;

    @FXML
    private SplitPane split;

    @FXML
    private TableView<Finding> ghostTable;

    @FXML
    private TableColumn<Finding, Finding> service;

    @FXML
    private TableColumn<Finding, Finding> node;

    @FXML
    private TableColumn<Finding, Finding> kind;

    @FXML
    private TableColumn<Finding, Finding> effect;

    @FXML
    private Label coverage;

    @FXML
    private Placeholder state;

    public ServicesController(ViewContext desk, Duration usualSettle) {
        this.session = desk.session();
        this.usualSettle = usualSettle;
        this.details = new GhostDetailsController(desk, this::repaired);
        this.root = Views.load(this, "services.fxml");
    }

    @FXML
    private void initialize() {
        ghostTable.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        Views.column(service, Comparator.comparing(FindingTexts::name), FindingTexts::name);
        Views.column(node, Comparator.comparing(Finding::node), row -> PlainText.line(row.node()));
        Views.cells(
                kind,
                Comparator.comparing((Finding row) -> !row.isOpenGhost())
                        .thenComparing(row ->
                                row.ghost() == null ? "" : row.ghost().kind().word()),
                (cell, row) -> {
                    Label badge = FindingTexts.badge(row);
                    cell.setGraphic(badge);
                    cell.setAccessibleText(badge.getText());
                });
        Views.column(effect, Comparator.comparing(FindingTexts::effect), FindingTexts::effect);
        ghostTable.getSelectionModel().selectedItemProperty().subscribe(details::show);
        RowMenu.attach(
                ghostTable,
                ghostTable.getSelectionModel(),
                row -> List.of(
                        RowMenu.buttonsIn(details.root()),
                        List.of(RowMenu.copy("id", row.registration().id()), RowMenu.copy("node", row.node()))));
        split.getItems().add(details.root());
        SplitPane.setResizableWithParent(details.root(), false);
        split.setDividerPositions(0.56);

        settle.setConverter(Texts.converter(length -> Texts.get("services.settle", Durations.roughly(length))));
        Set<Duration> lengths = new TreeSet<>(SETTLE_TIMES);
        lengths.add(usualSettle);
        settle.getItems().setAll(lengths);
        settle.setValue(usualSettle);
        settle.disableProperty().bind(scan.disableProperty());
        session.cluster.subscribe(name -> draw());
        // A cluster that was removed or edited may be another one under the same name.
        session.clusters.subscribe((before, now) -> before.stream()
                .filter(cluster -> now.stream()
                        .noneMatch(each -> each.name().equals(cluster.name())
                                && each.addresses().equals(cluster.addresses())))
                .forEach(cluster -> discard(cluster.name())));
    }

    public Parent root() {
        return root;
    }

    @FXML
    public void scan() {
        String cluster = session.cluster.get();
        if (scan.isDisable() || session.chosenConsul().isEmpty()) {
            return;
        }
        GhostScanState started = new GhostScanState();
        scans.put(cluster, started);
        started.start(session, cluster, settle.getValue(), () -> {
            if (cluster.equals(session.cluster.get())) {
                draw();
            }
        });
        draw();
    }

    private void discard(String cluster) {
        Optional.ofNullable(scans.remove(cluster)).ifPresent(GhostScanState::cancel);
        draw();
    }

    private void draw() {
        String cluster = session.cluster.get();
        GhostScanState shown = scans.get(cluster);
        scan.setDisable(shown != null && shown.isRunning());
        summary.setText(Texts.get("services.text", cluster));
        unchecked.clear();
        ghostTable.getItems().clear();
        split.setVisible(false);
        Views.show(coverage, false);
        if (shown == null) {
            Button first = Views.button(Texts.get("services.first"), this::scan, Styles.ACCENT);
            first.setId("first-scan");
            state.empty(Feather.ACTIVITY, Texts.get("services.unscanned"), Texts.get("services.unscanned.text"), first);
        } else if (shown.report != null) {
            show(shown, shown.report);
        } else if (shown.failure != null) {
            state.failed(shown.failure, this::scan);
        } else {
            state.loading("").textProperty().bind(shown.progress);
            Button stop = Views.button(Texts.get("cancel"), () -> discard(cluster));
            state.getChildren().add(stop);
            stop.requestFocus();
        }
    }

    private void show(GhostScanState shown, GhostReport found) {
        unchecked.showUnchecked(found.unchecked());
        ghostTable.getItems().setAll(shown.rows);
        boolean any = !ghostTable.getItems().isEmpty();
        split.setVisible(any);
        coverage.setText(found.coverage());
        Views.show(coverage, any);
        if (any) {
            state.hide();
            ghostTable.getSelectionModel().selectFirst();
            if (!ghostTable.isDisabled()) {
                ghostTable.requestFocus();
            }
        } else {
            boolean whole = found.unchecked().isEmpty();
            state.empty(
                    whole ? Feather.CHECK : Feather.HELP_CIRCLE,
                    Texts.get(whole ? "services.clean" : "services.partly"),
                    found.coverage());
            state.tint(whole ? Tone.SUCCESS : Tone.WARNING);
        }
        summarise(shown);
    }

    private void repaired(Repair repair, String result) {
        GhostScanState shown = scans.get(repair.cluster());
        if (shown != null && shown.report != null) {
            shown.repaired(repair, result);
            if (repair.cluster().equals(session.cluster.get())) {
                int selected = ghostTable.getSelectionModel().getSelectedIndex();
                ghostTable
                        .getItems()
                        .setAll(ghostTable.getItems().stream()
                                .map(row -> row.after(repair, result))
                                .toList());
                ghostTable.getSelectionModel().clearAndSelect(selected);
                ghostTable.requestFocus();
                summarise(shown);
            }
        }
    }

    private void summarise(GhostScanState shown) {
        long open = shown.rows.stream().filter(Finding::isOpenGhost).count();
        summary.setText(
                Texts.get("services.count", PlainText.count(open, "ghost"), session.cluster.get(), shown.endedAt));
    }
}
