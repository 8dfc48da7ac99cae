package dev.keyturn.ui.tokens;

import atlantafx.base.theme.Styles;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javafx.scene.control.Button;
import javafx.scene.control.TextField;
import javafx.scene.control.Toggle;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Shows which tokens exist, where they are held, what is wrong with them and what they can do, each as a part under one search. */
public final class TokensController extends PageView {
    private final TextField search = Views.withId("search", Views.prompted("tokens.search.prompt", new TextField()));
    private final ToggleButton listMode = mode("list", Styles.LEFT_PILL);
    private final ToggleButton mapMode = mode("map", Styles.CENTER_PILL);
    private final ToggleButton auditMode = mode("audit", Styles.CENTER_PILL);
    private final ToggleButton grantsMode = mode("grants", Styles.RIGHT_PILL);
    private final StackPane parts = new StackPane();
    private final TokenTable table;
    private final Map<Toggle, ListPane<?>> panes = new HashMap<>();

    public TokensController(ViewContext desk) {
        super(desk);
        table = new TokenTable(desk, search.textProperty());
        Views.onChange(this::showCount, table.counted);
        panes.put(mapMode, new MapPane(desk, table::load, this::reveal));
        panes.put(auditMode, new AuditPane(desk, table::load));
        panes.put(grantsMode, new GrantsPane(desk));
        Views.oneOf(listMode, mapMode, auditMode, grantsMode);
        Views.onChange(this::showPart, listMode.getToggleGroup().selectedToggleProperty(), session.cluster);
        Views.spoken(Texts.get("tokens.search"), Views.styled(search, "find")).setPrefWidth(230);
        search.textProperty().subscribe((before, words) -> shownPane().ifPresent(pane -> pane.search(words)));
        search.setOnAction(event -> {
            if (listMode.isSelected()) {
                table.details.rotate();
            }
        });
        HBox modes = Views.growing(new HBox(listMode, mapMode, auditMode, grantsMode));
        parts.getChildren().add(table.results);
        parts.setMinHeight(0);
        setVgrow(parts, Priority.ALWAYS);
        getChildren()
                .addAll(
                        header(Page.TOKENS, tools(), refreshButton()),
                        Views.row(8, modes, search, table.filter),
                        parts);
        table.load();
    }

    /** Reads the part that is in front again. */
    @Override
    public void refresh() {
        shownPane().ifPresentOrElse(ListPane::refresh, table::load);
    }

    /** A token is named by its accessor. */
    @Override
    public void reveal(String accessor) {
        listMode.setSelected(true);
        table.filter.getSelectionModel().selectFirst();
        search.setText(accessor);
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

    private static ToggleButton mode(String name, String style) {
        return Views.unshrinkable(Views.styled(new ToggleButton(Texts.get("tokens.mode." + name)), style));
    }

    private HBox tools() {
        Runnable create = () -> desk.navigation().begin(TokenTask.of(TokenTask.Action.CREATE, null), List.of());
        Button batch = Views.button(
                Texts.get("batch.more.action"), () -> desk.navigation().rotate(table.several()));
        batch.setTooltip(new Tooltip(Texts.get("batch.title")));
        HBox tools = Views.row(
                8,
                Views.withId("create", Views.button(Texts.get("tokens.create"), create)),
                Views.withId("batch", batch),
                Views.withId("leak", Views.button(Texts.get("leak.more"), () -> RevokeDialog.open(desk))));
        tools.disableProperty().bind(table.results.state.visibleProperty());
        return Views.unshrinkable(tools);
    }

    private Button refreshButton() {
        Button button = Views.withIcon(Feather.REFRESH_CW, Views.button("", this::refresh, Styles.BUTTON_ICON));
        button.setTooltip(new Tooltip(Texts.get("refresh")));
        button.disableProperty().bind(table.loading.running());
        return Views.withId("refresh", Views.spoken(Texts.get("refresh"), button));
    }

    private void showPart() {
        parts.getChildren().setAll(shownPane().<VBox>map(pane -> pane).orElse(table.results));
        Views.show(table.filter, listMode.isSelected());
        showCount();
        shownPane().filter(pane -> session.chosenConsul().isPresent()).ifPresent(pane -> {
            pane.search(search.getText());
            pane.enter();
        });
    }

    private void showCount() {
        TokenTable.Count count = table.counted.get();
        String words = count.shown() == count.total() || !listMode.isSelected()
                ? Texts.get("tokens.count", count.total(), count.cluster())
                : Texts.get("tokens.count.some", count.shown(), count.total(), count.cluster());
        summary.setText(count.cluster().isEmpty() ? "" : words);
    }

    private Optional<ListPane<?>> shownPane() {
        return Optional.ofNullable(panes.get(listMode.getToggleGroup().getSelectedToggle()));
    }
}
