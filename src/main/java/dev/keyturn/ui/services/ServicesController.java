package dev.keyturn.ui.services;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.ghost.Finding;
import dev.keyturn.ghost.GhostReport;
import dev.keyturn.ghost.GhostScan;
import dev.keyturn.ghost.Repair;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.ResultPane;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.RowTable;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import org.kordamp.ikonli.feather.Feather;

/** Shows which registrations are ghosts, and what repairs them. A scan asks every agent, so it runs only on request. */
public final class ServicesController extends PageView {
    private static final List<Duration> SETTLE_TIMES =
            List.of(Duration.ofSeconds(10), Duration.ofSeconds(30), GhostScan.SETTLE, Duration.ofMinutes(5));

    private final GhostDetailsController details;

    private final Map<String, GhostScanState> scans = new HashMap<>();
    private final ComboBox<Duration> settle = Views.withId("settle", new ComboBox<>());
    private final Button scan = Views.withId("scan", Views.button(Texts.get("services.scan"), this::refresh));
    private final RowTable<Finding> ghostTable = new RowTable<>("ghostTable", "view.services");
    private final Label coverage = Views.paragraph("", "muted");
    private final ResultPane results;
    private final Placeholder state;

    public ServicesController(ViewContext desk, Duration usualSettle) {
        super(desk);
        details = new GhostDetailsController(desk, this::repaired);
        results = new ResultPane(ghostTable.above(details, 0.56));
        state = results.state;
        getChildren()
                .addAll(header(Page.SERVICES, settle, Views.withIcon(Feather.REFRESH_CW, scan)), results, coverage);
        setUpTable();
        Set<Duration> lengths = new TreeSet<>(SETTLE_TIMES);
        lengths.add(usualSettle);
        Views.choices(settle, List.copyOf(lengths), length -> Texts.get("services.settle", Durations.roughly(length)));
        settle.setValue(usualSettle);
        settle.setMinWidth(210);
        settle.setAccessibleText(Texts.get("services.settle.name"));
        settle.setTooltip(new Tooltip(settle.getAccessibleText()));
        settle.disableProperty().bind(scan.disableProperty());
        session.cluster.subscribe(name -> draw());
        // A cluster that was removed or edited may be another one under the same name.
        session.clusters.subscribe((before, now) -> before.stream()
                .filter(cluster -> now.stream()
                        .noneMatch(each -> each.name().equals(cluster.name())
                                && each.addresses().equals(cluster.addresses())))
                .forEach(cluster -> discard(cluster.name())));
    }

    private void setUpTable() {
        ghostTable.setFixedCellSize(36);
        ghostTable.setMinHeight(120);
        Comparator<Finding> openFirst = Comparator.comparing((Finding row) -> !row.isOpenGhost())
                .thenComparing(
                        row -> row.ghost() == null ? "" : row.ghost().kind().word());
        Views.styled(ghostTable.column("services.service", 200, 320), "mono-cells")
                .text(FindingTexts::name);
        ghostTable.column("services.node", 100, 150).text(row -> PlainText.line(row.node()));
        ghostTable.column("services.kind", 140).badge(openFirst, FindingTexts::badge);
        ghostTable.column("services.effect", 230, 240).text(FindingTexts::effect);
        ghostTable.getSelectionModel().selectedItemProperty().subscribe(details::show);
        RowMenu.attach(
                ghostTable,
                ghostTable.getSelectionModel(),
                row -> List.of(
                        RowMenu.buttonsIn(details),
                        List.of(RowMenu.copy("id", row.registration().id()), RowMenu.copy("node", row.node()))));
    }

    @Override
    public void refresh() {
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
        results.cover();
        ghostTable.getItems().clear();
        Views.show(coverage, false);
        if (shown == null) {
            Button first = Views.button(Texts.get("services.first"), this::refresh, Styles.ACCENT);
            first.setId("first-scan");
            state.empty(Feather.ACTIVITY, "services.unscanned", first);
        } else if (shown.report != null) {
            show(shown, shown.report);
        } else if (shown.failure != null) {
            state.failed(shown.failure, this::refresh);
        } else {
            state.loading("").textProperty().bind(shown.progress);
            Button stop = Views.button(Texts.get("cancel"), () -> discard(cluster));
            state.getChildren().add(stop);
            stop.requestFocus();
        }
    }

    private void show(GhostScanState shown, GhostReport found) {
        results.unchecked.showUnchecked(found.unchecked());
        ghostTable.getItems().setAll(shown.rows);
        boolean any = !ghostTable.getItems().isEmpty();

        coverage.setText(found.coverage());
        Views.show(coverage, any);
        if (any) {
            results.uncover(found.unchecked());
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

    public void scanUnlessShown() {
        if (!scans.containsKey(session.cluster.get())) {
            refresh();
        }
    }
}
