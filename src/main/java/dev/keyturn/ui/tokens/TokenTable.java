package dev.keyturn.ui.tokens;

import static java.util.stream.Collectors.joining;

import dev.keyturn.app.tokens.Tokens;
import dev.keyturn.base.Durations;
import dev.keyturn.base.NotChecked;
import dev.keyturn.token.edit.TokenEdit;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.search.TokenMap;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.ResultPane;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.RowTable;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.MenuItem;
import javafx.scene.control.MultipleSelectionModel;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.TableCell;
import javafx.scene.layout.HBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** Lists the chosen cluster's tokens, above the details of the selected one. */
final class TokenTable {
    final ComboBox<TokenFilter> filter = Views.choices(new ComboBox<>(), "filter", List.of(TokenFilter.values()));
    final BackgroundTask loading = new BackgroundTask();
    final ObjectProperty<Count> counted = new SimpleObjectProperty<>(new Count("", 0, 0));
    final TokenDetailsController details;
    final ResultPane results;
    private final ViewContext desk;
    private final Session session;
    private final ObservableValue<String> search;

    private final RowTable<TokenRow> table = new RowTable<>("tokenTable", "view.tokens");
    private final MultipleSelectionModel<TokenRow> selection = table.getSelectionModel();
    private List<TokenRow> sorted = List.of();
    private String shownCluster = "";
    private String selectedAccessor = "";
    private boolean refilling;

    /** The cluster's name is empty while no tokens have been read. */
    record Count(String cluster, int shown, int total) {}

    private record Loaded(List<TokenRow> rows, List<NotChecked> unchecked) {}

    TokenTable(ViewContext desk, ObservableValue<String> search) {
        this.desk = desk;
        this.session = desk.session();
        this.search = search;
        this.details = new TokenDetailsController(desk);
        this.results = new ResultPane(table.above(details, 0.46));

        Views.spoken(Texts.get("tokens.filter"), Views.withId("filter", filter)).setPrefWidth(170);
        setUpTable();
        Views.onChange(this::refill, filter.valueProperty(), search);
        Views.onChange(this::load, session.cluster, session.clusters, session.notes);
        session.rotations.subscribe(this::followRotations);
        // An edit may have changed a description.
        session.procedures
                .map(all -> all.stream()
                        .filter(each -> each.status().journal() instanceof TokenEdit)
                        .map(each -> each.status().state())
                        .toList())
                .subscribe((before, now) -> load());
    }

    void load() {
        String cluster = desk.cluster();
        if (session.chosenConsul().isEmpty()) {
            loading.cancel();
            return;
        }
        if (!cluster.equals(shownCluster)) {
            cover();
            results.state.loading(Texts.get("tokens.loading", cluster));
        }
        loading.start(() -> read(cluster), loaded -> show(cluster, loaded), failure -> {
            cover();
            results.state.failed(failure, this::load, desk.connectionButton());
        });
    }

    /** Returns the selected tokens, or none if there is only one. */
    List<ListedToken> several() {
        List<TokenRow> selected = selection.getSelectedItems();
        return selected.size() > 1 ? selected.stream().map(TokenRow::listed).toList() : List.of();
    }

    private void setUpTable() {
        Placeholder noMatch = new Placeholder();
        noMatch.empty(Feather.SEARCH, "tokens.none");
        table.setPlaceholder(noMatch);
        table.setFixedCellSize(36);
        table.setMinHeight(150);
        table.column("tokens.description", 250, 300)
                .cells(Comparator.comparing(TokenRow::title, String.CASE_INSENSITIVE_ORDER), this::describe);
        Views.styled(table.column("tokens.accessor", 88), "mono-cells")
                .text(
                        Comparator.comparing(TokenRow::accessor),
                        row -> row.accessor().replaceFirst("-.*", ""));
        table.column("tokens.grants", 150, 160)
                .text(Comparator.comparing(TokenRow::grants), row -> orDash(row.grants()));
        table.column("tokens.age", 96)
                .text(Comparator.comparing(TokenRow::created).reversed(), this::age);
        table.column("tokens.expires", 100).text(Comparator.comparing(TokenRow::expires), this::lifeLeft);
        table.column("holders", 114, 140).text(Comparator.comparing(TokenRow::holders), row -> orDash(row.holders()));
        table.setSortPolicy(unused -> {
            setRows(sorted);
            return true;
        });
        table.onEnter(row -> details.rotate());
        // The ages have moved on since it was last shown.
        Views.onChange(table::refresh, table.sceneProperty());
        RowMenu.attach(table, selection, this::menu);
        selection.selectedItemProperty().subscribe((before, row) -> {
            if (!refilling && row != null) {
                select(row);
            }
        });
        selection.setSelectionMode(SelectionMode.MULTIPLE);
        selection.getSelectedItems().subscribe(() -> details.among(List.copyOf(selection.getSelectedItems())));
    }

    private List<List<MenuItem>> menu(TokenRow row) {
        String accessors =
                selection.getSelectedItems().stream().map(TokenRow::accessor).collect(joining("\n"));
        return List.of(
                details.actions(),
                List.of(RowMenu.copy("accessor", accessors), RowMenu.copy("description", row.title())));
    }

    private Loaded read(String cluster) {
        Tokens tokens = session.workspace.tokens();
        TokenList list = tokens.list(cluster);
        Map<String, List<TokenMap.Entry>> mapped =
                tokens.lastMap(cluster).map(TokenMap::byAccessor).orElse(Map.of());
        List<TokenRow> rows = list.all().stream()
                .map(each -> TokenRow.of(each, mapped.getOrDefault(each.accessor(), List.of()), session.now()))
                .toList();
        return new Loaded(rows, list.unchecked());
    }

    private void show(String cluster, Loaded loaded) {
        results.uncover(loaded.unchecked());
        shownCluster = cluster;
        details.expire();
        setRows(loaded.rows());
    }

    private void cover() {
        results.cover();
        shownCluster = "";
        setRows(List.of());
    }

    /** The rows are kept sorted, so that a keystroke only filters. With no order, the oldest token comes first. */
    private void setRows(List<TokenRow> rows) {
        Comparator<TokenRow> order = table.order().orElse(Comparator.comparing(TokenRow::created));
        sorted = rows.stream().sorted(order).toList();
        refill();
    }

    /** A rotation that has moved on has changed the tokens, and one that has finished moves the selection to the successor. */
    private void followRotations(List<Rotation> before, List<Rotation> now) {
        Function<List<Rotation>, List<String>> stages = all -> all.stream()
                .map(each -> each.terms().batch() == null
                        ? each.id() + each.state() + each.issued()
                        : each.leadId() + each.isFinished())
                .distinct()
                .toList();
        if (!stages.apply(before).equals(stages.apply(now))) {
            now.stream()
                    .filter(each -> each.involves(selectedAccessor))
                    .findFirst()
                    .filter(each -> each.isFinished() && each.replacesOld())
                    .ifPresent(each ->
                            selectedAccessor = each.token(each.incoming()).accessor());
            load();
        }
    }

    private void refill() {
        Predicate<String> wanted = ListedToken.search(search.getValue());
        Instant ninetyDaysAgo = session.now().minus(Duration.ofDays(90));
        List<TokenRow> visible = sorted.stream()
                .filter(row -> filter.getValue().admits(row, ninetyDaysAgo) && wanted.test(row.searchText()))
                .toList();
        TokenRow chosen = visible.stream()
                .filter(row -> row.accessor().equals(selectedAccessor))
                .findFirst()
                .or(() -> visible.stream().findFirst())
                .orElse(null);
        Set<String> selected =
                selection.getSelectedItems().stream().map(TokenRow::accessor).collect(Collectors.toSet());
        refilling = true;
        selection.clearSelection();
        table.getItems().setAll(visible);
        if (chosen != null) {
            int[] others = IntStream.range(0, selected.size() > 1 ? visible.size() : 0)
                    .filter(i -> selected.contains(visible.get(i).accessor()))
                    .toArray();
            if (others.length > 1) {
                selection.selectIndices(others[0], others);
            } else {
                selection.select(visible.indexOf(chosen));
            }
        }
        refilling = false;
        select(chosen);
        counted.set(new Count(shownCluster, visible.size(), sorted.size()));
    }

    private void select(@Nullable TokenRow row) {
        if (row != null) {
            selectedAccessor = row.accessor();
        }
        details.show(row);
    }

    private void describe(TableCell<TokenRow, TokenRow> cell, TokenRow row) {
        HBox content = Views.row(6, Views.label(row.shownTitle(), row.title().isEmpty() ? "muted" : "strong"));
        Stream.concat(partInRotation(row).stream(), row.badges().stream())
                .limit(row.listed().is(TokenMark.INITIAL_MANAGEMENT) ? 2 : 1)
                .forEach(content.getChildren()::add);
        cell.setGraphic(content);
        cell.setAccessibleText(row.shownTitle());
    }

    /** Until a rotation ends, its two tokens have the same description. */
    private Optional<Label> partInRotation(TokenRow row) {
        String own = row.accessor();
        return session.unfinishedRotationOf(own)
                .filter(each -> each.terms().purpose() == Purpose.ROTATION)
                .map(each -> Tone.INFO.badge(
                        Texts.get(each.old().accessor().equals(own) ? "rotation.old" : "rotation.new"),
                        Feather.ROTATE_CW));
    }

    private static String orDash(String text) {
        return text.isEmpty() ? "\u2013" : text;
    }

    private String age(TokenRow row) {
        return row.listed().created().map(this::distance).orElse("");
    }

    private String lifeLeft(TokenRow row) {
        return row.neverExpires() ? Texts.get("never") : distance(row.expires());
    }

    private String distance(Instant time) {
        return Durations.roughly(Duration.between(time, session.now()));
    }
}
