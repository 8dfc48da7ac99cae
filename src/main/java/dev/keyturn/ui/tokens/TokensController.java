package dev.keyturn.ui.tokens;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Durations;
import dev.keyturn.base.NotChecked;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.edit.TokenEdit;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.search.TokenMap;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.beans.InvalidationListener;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.MenuItem;
import javafx.scene.control.MultipleSelectionModel;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.SplitPane;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.control.Toggle;
import javafx.scene.control.ToggleButton;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** Shows which tokens exist, what they can do, who holds them and how old they are. */
public final class TokensController extends VBox {

    private final ViewContext desk;
    private final Session session;
    private final TokensModel model = new TokensModel();
    private final TokenDetailsController details;
    private final MultipleSelectionModel<TokenRow> selection;
    private final Map<Toggle, ListPane<?>> panes = new LinkedHashMap<>();
    private final BackgroundTask loading = new BackgroundTask();
    private String shownCluster = "";
    private String selectedAccessor = "";
    private boolean refilling;

    @FXML
    private Label count;

    @FXML
    private TextField search;

    @FXML
    private ComboBox<TokensModel.Filter> filter;

    @FXML
    private Button refresh;

    @FXML
    private SplitPane split;

    @FXML
    private TableView<TokenRow> tokenTable;

    @FXML
    private TableColumn<TokenRow, TokenRow> description;

    @FXML
    private TableColumn<TokenRow, TokenRow> accessor;

    @FXML
    private TableColumn<TokenRow, TokenRow> grants;

    @FXML
    private TableColumn<TokenRow, TokenRow> age;

    @FXML
    private TableColumn<TokenRow, TokenRow> expires;

    @FXML
    private TableColumn<TokenRow, TokenRow> holders;

    @FXML
    private Placeholder noMatch;

    @FXML
    private Notice unchecked;

    @FXML
    private HBox tools;

    @FXML
    private Placeholder state;

    @FXML
    private StackPane parts;

    @FXML
    private VBox listPart;

    @FXML
    private ToggleButton listMode;

    @FXML
    private ToggleButton mapMode;

    @FXML
    private ToggleButton auditMode;

    @FXML
    private ToggleButton grantsMode;

    public TokensController(ViewContext desk) {

        this.desk = desk;
        this.session = desk.session();
        this.details = new TokenDetailsController(desk);
        Views.loadInto(this, "tokens.fxml");

        selection = tokenTable.getSelectionModel();
        setUpColumns();
        RowMenu.attach(tokenTable, selection, this::menu);
        split.getItems().add(details);
        SplitPane.setResizableWithParent(details, false);
        split.setDividerPositions(0.46);
        noMatch.empty(Feather.SEARCH, Texts.get("tokens.none"), Texts.get("tokens.none.text"));
        filter.setConverter(Texts.converter(each -> Texts.of("filter", each)));
        filter.getItems().setAll(TokensModel.Filter.values());
        filter.setValue(TokensModel.Filter.ALL);
        Views.onChange(this::refill, filter.valueProperty(), search.textProperty());
        search.setOnAction(event -> {
            if (listMode.isSelected()) {
                details.rotate();
            }
        });
        setUpPanes();
        refresh.disableProperty().bind(loading.running());
        tokenTable.setSortPolicy(table -> {
            model.sortBy(table.getSortOrder().stream()
                    .map(this::orderOf)
                    .reduce(Comparator::thenComparing)
                    .orElse(null));
            refill();
            return true;
        });
        selection.selectedItemProperty().subscribe((before, row) -> {
            if (!refilling && row != null) {
                select(row);
            }
        });
        selection.setSelectionMode(SelectionMode.MULTIPLE);
        selection.getSelectedItems().addListener((InvalidationListener)
                changed -> details.among(List.copyOf(selection.getSelectedItems())));
        tools.disableProperty().bind(state.visibleProperty());
        // The ages have moved on since it was last shown.
        tokenTable.sceneProperty().subscribe((before, now) -> tokenTable.refresh());
        tokenTable.setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.ENTER) {
                details.rotate();
            }
        });
        Views.onChange(this::load, session.cluster, session.clusters, session.notes);
        load();
        session.rotations.subscribe(this::followRotations);
        // An edit may have changed a description.
        session.procedures
                .map(all -> all.stream()
                        .filter(each -> each.status().journal() instanceof TokenEdit)
                        .map(each -> each.status().state())
                        .toList())
                .subscribe((before, now) -> load());
    }

    private List<List<MenuItem>> menu(TokenRow row) {
        String accessors =
                selection.getSelectedItems().stream().map(TokenRow::accessor).collect(joining("\n"));
        return List.of(
                details.actions(),
                List.of(RowMenu.copy("accessor", accessors), RowMenu.copy("description", row.title())));
    }

    private void setUpPanes() {
        panes.put(mapMode, new MapPane(desk, this::load, this::showOnly));
        panes.put(auditMode, new AuditPane(desk, this::load));
        panes.put(grantsMode, new GrantsPane(desk));
        Views.oneOf(listMode, mapMode, auditMode, grantsMode);
        Views.onChange(this::showPart, listMode.getToggleGroup().selectedToggleProperty(), session.cluster);
        search.textProperty().subscribe((before, words) -> shownPane().ifPresent(pane -> pane.search(words)));
    }

    private void showPart() {
        parts.getChildren().setAll(shownPane().<VBox>map(pane -> pane).orElse(listPart));
        Views.show(filter, listMode.isSelected());
        refill();
        shownPane().filter(pane -> session.chosenConsul().isPresent()).ifPresent(pane -> {
            pane.search(search.getText());
            pane.enter();
        });
    }

    private Optional<ListPane<?>> shownPane() {
        return Optional.ofNullable(panes.get(listMode.getToggleGroup().getSelectedToggle()));
    }

    /** Reads the part that is in front again. */
    @FXML
    public void refresh() {
        shownPane().ifPresentOrElse(ListPane::refresh, this::load);
    }

    public void scan() {
        mapMode.setSelected(true);
        refresh();
    }

    public void audit(String words) {
        search.setText(words);
        auditMode.setSelected(true);
        refresh();
    }

    @FXML
    private void create() {
        desk.navigation().begin(TokenTask.of(TokenTask.Action.CREATE, null), List.of());
    }

    public void showOnly(String accessor) {
        listMode.setSelected(true);
        filter.getSelectionModel().selectFirst();
        search.setText(accessor);
    }

    @FXML
    private void batch() {
        List<TokenRow> selected = selection.getSelectedItems();
        desk.navigation()
                .rotate(
                        selected.size() > 1
                                ? selected.stream().map(TokenRow::listed).toList()
                                : List.of());
    }

    @FXML
    private void leak() {
        RevokeDialog.open(desk);
    }

    private void load() {
        String cluster = session.cluster.get();
        if (session.chosenConsul().isEmpty()) {
            loading.cancel();
            return;
        }
        if (!cluster.equals(shownCluster)) {
            cover();
            state.loading(Texts.get("tokens.loading", cluster));
        }
        loading.start(
                () -> {
                    TokenList list = session.workspace.tokens().list(cluster);
                    Map<String, List<TokenMap.Entry>> mapped = session.workspace
                            .tokens()
                            .lastMap(cluster)
                            .map(TokenMap::byAccessor)
                            .orElse(Map.of());
                    return new Loaded(
                            list.all().stream()
                                    .map(each -> TokenRow.of(
                                            each, mapped.getOrDefault(each.accessor(), List.of()), session.now()))
                                    .toList(),
                            list.unchecked());
                },
                loaded -> {
                    unchecked.showUnchecked(loaded.unchecked());
                    shownCluster = cluster;
                    state.hide();
                    split.setVisible(true);
                    model.setRows(loaded.rows());
                    details.expire();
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

    /** The table's own comparator would wrap both rows in a property for every comparison. */
    private Comparator<TokenRow> orderOf(TableColumn<TokenRow, ?> sorted) {
        Comparator<TokenRow> order = Stream.of(description, accessor, grants, age, expires, holders)
                .filter(sorted::equals)
                .findFirst()
                .orElseThrow()
                .getComparator();
        return sorted.getSortType() == TableColumn.SortType.DESCENDING ? order.reversed() : order;
    }

    private record Loaded(List<TokenRow> rows, List<NotChecked> unchecked) {}

    private void cover() {
        unchecked.clear();
        shownCluster = "";
        split.setVisible(false);
        model.setRows(List.of());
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
        List<TokenRow> visible = model.visible(search.getText(), filter.getValue(), session.now());
        TokenRow chosen = visible.stream()
                .filter(row -> row.accessor().equals(selectedAccessor))
                .findFirst()
                .or(() -> visible.stream().findFirst())
                .orElse(null);
        Set<String> selected =
                selection.getSelectedItems().stream().map(TokenRow::accessor).collect(Collectors.toSet());
        refilling = true;
        selection.clearSelection();
        tokenTable.getItems().setAll(visible);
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
        count.setText(
                shownCluster.isEmpty()
                        ? ""
                        : visible.size() == model.total() || !listMode.isSelected()
                                ? Texts.get("tokens.count", model.total(), shownCluster)
                                : Texts.get("tokens.count.some", visible.size(), model.total(), shownCluster));
    }

    private void select(@Nullable TokenRow row) {
        if (row != null) {
            selectedAccessor = row.accessor();
        }
        details.show(row);
    }

    private void setUpColumns() {
        tokenTable.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        Views.cells(description, Comparator.comparing(TokenRow::title, String.CASE_INSENSITIVE_ORDER), (cell, row) -> {
            HBox content =
                    Views.row(6, Views.label(row.shownTitle(), row.title().isEmpty() ? "muted" : "strong"));
            content.getChildren()
                    .addAll(Stream.concat(partInRotation(row).stream(), row.badges().stream())
                            .limit(row.listed().is(TokenMark.INITIAL_MANAGEMENT) ? 2 : 1)
                            .toList());
            cell.setGraphic(content);
            cell.setAccessibleText(row.shownTitle());
        });
        Views.column(
                accessor,
                Comparator.comparing(TokenRow::accessor),
                row -> row.accessor().replaceFirst("-.*", ""));
        Views.column(grants, Comparator.comparing(TokenRow::grants), row -> orDash(row.grants()));
        Views.column(
                age,
                Comparator.comparing(TokenRow::created).reversed(),
                row -> row.listed().created().map(this::distance).orElse(""));
        Views.column(
                expires,
                Comparator.comparing(TokenRow::expires),
                row -> row.neverExpires() ? Texts.get("never") : distance(row.expires()));
        Views.column(holders, Comparator.comparing(TokenRow::holders), row -> orDash(row.holders()));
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

    private String distance(Instant time) {
        return Durations.roughly(Duration.between(time, session.now()));
    }
}
