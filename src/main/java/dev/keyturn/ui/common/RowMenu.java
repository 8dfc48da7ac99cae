package dev.keyturn.ui.common;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.geometry.Point2D;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.Cell;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.IndexedCell;
import javafx.scene.control.ListView;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SelectionModel;
import javafx.scene.control.SeparatorMenuItem;
import javafx.scene.control.TableView;
import javafx.scene.control.TreeView;
import javafx.scene.input.ContextMenuEvent;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;

/** Gives a list, a table or a tree a context menu, which is about the selected row and opens by the keyboard too. */
public final class RowMenu {
    private static final double INDENT = 32;

    private RowMenu() {}

    /** The menu is about the selected row, and none is shown while no row is selected. */
    public static <T> void attach(Node rows, SelectionModel<T> selection, Function<T, List<List<MenuItem>>> groups) {
        attach(rows, () -> selection.getSelectedItem() == null ? List.of() : groups.apply(selection.getSelectedItem()));
    }

    /** The groups are asked for each time, and none is shown where there is nothing in any. */
    public static void attach(Node rows, Supplier<List<List<MenuItem>>> groups) {
        ContextMenu menu = new ContextMenu();
        Optional<SelectionModel<?>> selection = selectionOf(rows);
        // A reload may move the selection, and the menu would then be about another row.
        selection.ifPresent(model -> model.selectedItemProperty().subscribe(menu::hide));
        rows.setOnContextMenuRequested(request -> {
            menu.hide();
            menu.getItems().clear();
            if (request.isKeyboardTrigger()
                    || selection.map(model -> selectClicked(model, request)).orElse(true)) {
                for (List<MenuItem> group : groups.get()) {
                    if (!group.isEmpty() && !menu.getItems().isEmpty()) {
                        menu.getItems().add(new SeparatorMenuItem());
                    }
                    menu.getItems().addAll(group);
                }
            }
            // Owned by the window, it also closes at a click on the rows themselves.
            menu.show(rows.getScene().getWindow(), request.getScreenX(), request.getScreenY());
            request.consume();
        });
        // Only on Windows does the toolkit itself take these keys for a request.
        rows.addEventHandler(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.CONTEXT_MENU || (key.getCode() == KeyCode.F10 && key.isShiftDown())) {
                key.consume();
                Node row = rows.lookupAll(".indexed-cell").stream()
                        .filter(node -> node instanceof Cell<?> cell && cell.isSelected() && cell.isVisible())
                        .findFirst()
                        .orElse(rows);
                Point2D at = row.localToScreen(INDENT, row instanceof Cell<?> cell ? cell.getHeight() : INDENT);
                rows.fireEvent(new ContextMenuEvent(
                        ContextMenuEvent.CONTEXT_MENU_REQUESTED, 0, 0, at.getX(), at.getY(), true, null));
            }
        });
    }

    /** Returns what the buttons in the row's details offer now, so that menu and buttons never disagree. */
    public static List<MenuItem> buttonsIn(Node details) {
        if (!details.isVisible() || details.isDisabled() || details instanceof Cell) {
            return List.of();
        }
        if (details instanceof Button button) {
            String text = button.getText() == null || button.getText().isEmpty()
                    ? button.getAccessibleText()
                    : button.getText();
            return List.of(item(text, button::fire));
        }
        return details instanceof Parent parent
                ? parent.getChildrenUnmodifiable().stream()
                        .flatMap(child -> buttonsIn(child).stream())
                        .toList()
                : List.of();
    }

    public static MenuItem item(String text, Runnable action) {
        MenuItem item = new MenuItem(text);
        item.setMnemonicParsing(false);
        item.setOnAction(event -> action.run());
        return item;
    }

    /** The item's words are under {@code copy.key}. */
    public static MenuItem copy(String key, String text) {
        return item(Texts.get("copy." + key), () -> SecretClipboard.copyText(text));
    }

    private static Optional<SelectionModel<?>> selectionOf(Node rows) {
        return Optional.ofNullable(
                rows instanceof TableView<?> table
                        ? table.getSelectionModel()
                        : rows instanceof TreeView<?> tree
                                ? tree.getSelectionModel()
                                : rows instanceof ListView<?> list ? list.getSelectionModel() : null);
    }

    /** Selects the clicked row, and returns false for a click beside the rows. A click on a tree's arrow has not selected its row. */
    private static boolean selectClicked(SelectionModel<?> model, ContextMenuEvent request) {
        Optional<Integer> row = Views.lineage((Node) request.getTarget())
                .flatMap(node -> node instanceof IndexedCell<?> cell && !cell.isEmpty()
                        ? Stream.of(cell.getIndex())
                        : Stream.<Integer>empty())
                .findFirst();
        row.filter(index -> !model.isSelected(index)).ifPresent(model::clearAndSelect);
        return row.isPresent();
    }
}
