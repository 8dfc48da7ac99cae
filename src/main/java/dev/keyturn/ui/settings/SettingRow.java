package dev.keyturn.ui.settings;

import dev.keyturn.ui.common.Views;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** One row of a card of the settings. */
final class SettingRow extends HBox {
    SettingRow(Node content) {
        super(content);
        getStyleClass().add("setting");
    }

    /** Each button is named after the row, for a screen reader. */
    SettingRow(String title, Label text, Button... buttons) {
        this(Views.growing(new VBox(Views.paragraph(title, "strong"), text)));
        for (Button button : buttons) {
            button.setAccessibleText(button.getText() + " " + title);
            getChildren().add(button);
        }
    }
}
