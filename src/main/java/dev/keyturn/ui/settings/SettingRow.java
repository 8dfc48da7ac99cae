package dev.keyturn.ui.settings;

import atlantafx.base.theme.Styles;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** One row of a card of the settings. */
final class SettingRow extends HBox {
    SettingRow(Node content) {
        super(content);
        getStyleClass().add("setting");
    }

    /** Each control is named after the row, for a screen reader. */
    SettingRow(String title, Label text, Control... controls) {
        this(Views.growing(new VBox(Views.paragraph(title, "strong"), text)));
        for (Control control : controls) {
            control.setAccessibleText(control instanceof Button button ? button.getText() + " " + title : title);
            getChildren().add(control);
        }
    }

    static Button removal(Runnable action) {
        return Views.button(Texts.get("settings.remove"), action, Styles.DANGER, Styles.BUTTON_OUTLINED);
    }
}
