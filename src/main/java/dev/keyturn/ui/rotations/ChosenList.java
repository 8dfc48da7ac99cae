package dev.keyturn.ui.rotations;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Shows what the administrator has chosen, each on a line with a button that takes it out again. */
final class ChosenList<T> extends VBox {
    private final Set<T> items = new LinkedHashSet<>();
    private final Function<T, String> words;

    ChosenList(Function<T, String> words) {
        super(4);
        this.words = words;
        Views.show(this, false);
    }

    List<T> items() {
        return List.copyOf(items);
    }

    void add(T item) {
        if (!items.add(item)) {
            return;
        }
        String name = PlainText.line(words.apply(item));
        HBox row = Views.row(8, Views.paragraph(name, "mono"));
        Button remove = Views.button(
                Texts.get("remove.action"),
                () -> {
                    items.remove(item);
                    getChildren().remove(row);
                    Views.show(this, !items.isEmpty());
                },
                Styles.FLAT,
                Styles.SMALL,
                "remove-chosen");
        remove.setAccessibleText(remove.getText() + " " + name);
        row.getChildren().add(remove);
        getChildren().add(row);
        Views.show(this, true);
    }
}
