package dev.keyturn.ui.shell;

import dev.keyturn.ui.common.RowTable;
import java.util.List;
import java.util.function.Supplier;
import javafx.animation.PauseTransition;
import javafx.scene.control.DatePicker;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.SplitPane;
import javafx.scene.control.TextField;
import javafx.scene.control.TreeItem;
import javafx.scene.control.TreeView;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;
import javafx.util.Duration;

/**
 * Lays out one of each heavy kind of control, one at a time and unseen. The first of a kind costs JavaFX tens of milliseconds, and
 * a view that brought several at once would hold the window up.
 */
final class ControlWarmUp {
    private static final Duration BETWEEN = Duration.millis(120);

    private static final List<Supplier<Region>> CONTROLS = List.of(
            TextField::new,
            () -> new SplitPane(new Label(), new Label()),
            MenuButton::new,
            () -> table(List.of()),
            () -> table(List.of("row")),
            () -> new TreeView<>(new TreeItem<>("root")),
            DatePicker::new);

    private ControlWarmUp() {}

    /** The pane lends them its style. None stays in it beyond its own turn. */
    static void startIn(Pane pane) {
        next(pane, 0);
    }

    private static void next(Pane pane, int index) {
        PauseTransition pause = new PauseTransition(BETWEEN);
        pause.setOnFinished(event -> {
            Region control = CONTROLS.get(index).get();
            control.setManaged(false);
            control.setVisible(false);
            pane.getChildren().add(control);
            control.applyCss();
            control.resize(300, 200);
            control.layout();
            pane.getChildren().remove(control);
            if (index + 1 < CONTROLS.size()) {
                next(pane, index + 1);
            }
        });
        pause.play();
    }

    private static Region table(List<String> rows) {
        RowTable<String> table = new RowTable<>("warm-up", "view.tokens");
        table.column("tokens.description", 100).text(row -> row);
        table.getItems().setAll(rows);
        return table;
    }
}
