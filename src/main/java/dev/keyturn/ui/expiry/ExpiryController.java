package dev.keyturn.ui.expiry;

import dev.keyturn.base.Durations;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.cert.inventory.view.TimeSpan;
import dev.keyturn.cert.inventory.view.Timeline;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.inventory.ItemDetails;
import dev.keyturn.ui.inventory.ScanHeader;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.fxml.FXML;
import javafx.scene.control.ComboBox;
import javafx.scene.control.DatePicker;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.util.converter.LocalDateStringConverter;

/** Shows what stops working when: the filters, the date marker, and the timeline or its table. */
public final class ExpiryController extends PageView {
    private static final Duration USUAL_SPAN = Duration.ofDays(365);

    private final InventoryModel model;
    private final TimelineChart chart;
    private final ExpiryTable table;
    private final BackgroundTask filtering = new BackgroundTask();

    private final Set<Object> unfolded = new HashSet<>();
    private List<InventoryItem> shown = List.of();
    private List<InventoryItem> sorted = List.of();
    private Map<String, String> searched = new ConcurrentHashMap<>();

    @FXML
    private TextField expirySearch;

    @FXML
    private ComboBox<ItemFilter.Sort> sort;

    @FXML
    private ToggleButton chartMode;

    @FXML
    private ToggleButton tableMode;

    @FXML
    private DatePicker markerDate;

    @FXML
    private Label stopped;

    @FXML
    private HBox chartTools;

    @FXML
    private ComboBox<Timeline.Grouping> grouping;

    @FXML
    private MenuButton range;

    @FXML
    private Notice unchecked;

    @FXML
    private StackPane body;

    @FXML
    private Placeholder state;

    private record Selection(List<InventoryItem> items, List<InventoryItem> sorted, Timeline timeline, long stopped) {}

    public ExpiryController(ViewContext desk, InventoryModel model) {
        super(desk);
        this.model = model;

        Consumer<InventoryItem> open = item -> ItemDetails.open(desk, model.chosen.get(), item);
        this.chart = new TimelineChart(
                session::now,
                TimeSpan.ahead(session.now(), USUAL_SPAN),
                session.now().plus(Duration.ofDays(90)),
                open,
                row -> {
                    unfolded.add(row.likeness());
                    refilter();
                });
        this.table = new ExpiryTable(session::now, chart.marker::get, open);
        Views.loadInto(this, "expiry.fxml");
        getChildren()
                .add(
                        0,
                        new ScanHeader(
                                desk,
                                model,
                                Page.EXPIRY,
                                () -> model.chosen.get().showing(shown)));
        ScanHeader.acceptDrops(desk, this);
        setUp();
    }

    private void setUp() {
        body.getChildren().addAll(0, List.of(chart, table));
        Function<InventoryItem, List<List<MenuItem>>> menu = item -> ItemDetails.menu(desk, model.chosen.get(), item);
        RowMenu.attach(chart, () -> chart.highlighted().map(menu).orElse(List.of()));
        RowMenu.attach(table, table.getSelectionModel(), menu);
        Views.oneOf(chartMode, tableMode);
        chart.sceneProperty().subscribe((before, now) -> {
            if (now == null && !unfolded.isEmpty()) {
                unfolded.clear();
                refilter();
            }
        });
        Views.choices(sort, "sort", List.of(ItemFilter.Sort.values())).setValue(ItemFilter.Sort.ALL);
        Views.choices(grouping, "grouping", List.of(Timeline.Grouping.values())).setValue(Timeline.Grouping.CLUSTER);
        for (int days : List.of(1, 7, 30, 90, 365, 3650, 10_950)) {
            Runnable choose = () -> chart.span.set(TimeSpan.ahead(session.now(), Duration.ofDays(days)));
            range.getItems().add(RowMenu.item(Texts.get("range." + days), choose));
        }
        chart.span.subscribe(span -> range.setText(Durations.roughly(span.length())));
        followMarker();
        table.setSortPolicy(unused -> {
            refilter();
            return true;
        });
        Views.onChange(this::refilter, expirySearch.textProperty(), sort.valueProperty(), grouping.valueProperty());
        Views.onChange(this::showState, tableMode.selectedProperty(), model.scanning());
        table.visibleProperty().subscribe((before, now) -> {
            fillTable();
            redrawTable();
        });
        session.minute.subscribe((before, now) -> {
            chart.repaint();
            redrawTable();
        });
        model.chosen.subscribe(inventory -> {
            unchecked.showUnchecked(inventory.unchecked());
            searched = new ConcurrentHashMap<>();
            refilter();
        });
    }

    /** Shows only items of this sort, and drops every other filter. */
    public void showOnly(ItemFilter.Sort wanted) {
        expirySearch.clear();

        sort.setValue(wanted);
    }

    @FXML
    private void zoomIn() {
        chart.zoom(0.5);
    }

    @FXML
    private void zoomOut() {
        chart.zoom(2);
    }

    private void followMarker() {
        ZoneId zone = ZoneId.systemDefault();
        markerDate.getEditor().setAccessibleText(markerDate.getAccessibleText());
        markerDate.setConverter(
                new LocalDateStringConverter(DateTimeFormatter.ISO_LOCAL_DATE, DateTimeFormatter.ISO_LOCAL_DATE) {
                    @Override
                    public LocalDate fromString(String typed) {
                        try {
                            return LocalDate.parse(typed.strip());
                        } catch (DateTimeParseException e) {
                            return LocalDate.ofInstant(chart.marker.get(), zone);
                        }
                    }
                });
        chart.marker.subscribe(marker -> {
            markerDate.setValue(LocalDate.ofInstant(marker, zone));
            showStopped(stoppedBy(shown, marker));
            redrawTable();
            if (sort.getValue() == ItemFilter.Sort.STOPPED) {
                refilter();
            }
        });
        markerDate.valueProperty().subscribe((before, day) -> {
            if (day != null && !day.equals(LocalDate.ofInstant(chart.marker.get(), zone))) {
                Instant end = day.atTime(23, 59, 59).atZone(zone).toInstant();
                chart.marker.set(end);
                Duration ahead = Duration.between(session.now(), end);
                if (end.isAfter(chart.span.get().to()) && !ahead.isNegative()) {
                    chart.span.set(TimeSpan.ahead(session.now(), ahead).zoomed(1.25, 0.1));
                }
            }
        });
    }

    private void refilter() {
        List<InventoryItem> all = model.chosen.get().items();

        Set<Object> open = Set.copyOf(unfolded);
        ItemFilter filter = new ItemFilter(expirySearch.getText(), sort.getValue(), chart.marker.get());
        Timeline.Grouping groups = grouping.getValue();
        Comparator<InventoryItem> order = table.order().orElse(InventoryItem.SOONEST_FIRST);
        Map<String, String> texts = searched;
        filtering.startInTurn(
                () -> {
                    List<InventoryItem> items = filter.apply(all, texts);
                    List<InventoryItem> inOrder = items.stream().sorted(order).toList();
                    return new Selection(
                            items, inOrder, Timeline.of(items, groups, open), stoppedBy(items, filter.marker()));
                },
                selection -> {
                    shown = selection.items;
                    chart.show(
                            selection.timeline,
                            Texts.get(groups == Timeline.Grouping.ISSUER ? "expiry.unissued" : "expiry.outside"));

                    sorted = selection.sorted;
                    fillTable();
                    Instant marker = chart.marker.get();
                    showStopped(marker.equals(filter.marker()) ? selection.stopped : stoppedBy(shown, marker));
                    showState();
                },
                desk.dialogs()::report);
    }

    /** The items are in the order of their ends. */
    private static long stoppedBy(List<InventoryItem> items, Instant marker) {
        return items.stream()
                .takeWhile(item -> !item.end().isAfter(marker))
                .filter(item -> item.stopsBy(marker))
                .count();
    }

    private void showStopped(long count) {
        stopped.setText(Texts.get("expiry.count", count, shown.size()));
    }

    /** A hidden table would lay its rows out too. */
    private void fillTable() {
        if (table.isVisible()) {
            table.getItems().setAll(sorted);
        }
    }

    /**
     * Redraws the table for the columns that depend on the clock and the marker. It builds every row anew, which is too slow
     * for a keystroke.
     */
    private void redrawTable() {
        if (table.isVisible()) {
            table.refresh();
        }
    }

    private void showState() {
        boolean any = !shown.isEmpty();
        chart.setVisible(any && chartMode.isSelected());
        table.setVisible(any && tableMode.isSelected());
        chartTools.setVisible(chartMode.isSelected());
        if (any) {
            state.hide();
        } else {
            ScanHeader.explainEmpty(desk, model, state);
        }
    }
}
