package dev.keyturn.ui.settings;

import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Makes the parts that the settings' cards are made of. */
final class SettingRows {
    private SettingRows() {}

    static Region row(Node... parts) {
        HBox row = new HBox(parts);
        row.getStyleClass().add("setting");
        return row;
    }

    /** Each button is named after the row, for a screen reader. */
    static Region row(String title, Label text, Button... buttons) {
        VBox words = new VBox(Views.paragraph(title, "strong"), text);
        HBox.setHgrow(words, Priority.ALWAYS);
        Stream.of(buttons).forEach(button -> button.setAccessibleText(button.getText() + " " + title));
        return row(Stream.concat(Stream.of(words), Stream.of(buttons)).toArray(Node[]::new));
    }

    /** Returns a row for each item or, if there is none, one row with the text under this key. */
    static <T> List<Region> rows(List<T> items, Function<T, Region> row, String noneKey) {
        return items.isEmpty()
                ? List.of(row(Views.paragraph(Texts.get(noneKey), "muted")))
                : items.stream().map(row).toList();
    }
}
