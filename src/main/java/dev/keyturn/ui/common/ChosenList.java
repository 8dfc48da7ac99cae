package dev.keyturn.ui.common;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import javafx.scene.control.Button;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Shows what the administrator has chosen, each on a line with a button that takes it out again. */
public final class ChosenList<T> extends VBox {
    private final Set<T> items = new LinkedHashSet<>();
    private final Function<T, String> words;

    public ChosenList(Function<T, String> words) {
        super(4);
        this.words = words;
        Views.show(this, false);
    }

    public List<T> items() {
        return List.copyOf(items);
    }

    public void add(T item) {
        if (!items.add(item)) {
            return;
        }
        String name = PlainText.line(words.apply(item));
        HBox row = Views.row(8, Views.paragraph(name));
        row.setUserData(item);
        Runnable removal = () -> {
            items.remove(item);
            getChildren().remove(row);
            Views.show(this, !items.isEmpty());
        };
        Button remove = Views.button("", removal, Styles.FLAT, Styles.BUTTON_ICON, "tiny", "remove-chosen");
        remove.setTooltip(new Tooltip(Texts.get("remove.action")));
        row.getChildren().add(Views.spoken(Texts.get("remove.action") + " " + name, Views.withIcon(Feather.X, remove)));
        getChildren().add(row);
        Views.show(this, true);
    }
}
