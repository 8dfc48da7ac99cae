package dev.keyturn.ui.banner;

import atlantafx.base.theme.Styles;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows an icon, a message and buttons in a strip above the views. It is hidden until it has something to say. */
public class Banner extends HBox {
    final Label text = Views.growing(Views.paragraph(""));

    public Banner() {
        text.setPrefWidth(0);
        setMinHeight(USE_PREF_SIZE);
        hide();
    }

    public final void show(Tone tone, Ikon icon, String message, Button... buttons) {
        text.setText(message);
        getStyleClass().setAll("banner", tone.style());
        getChildren().setAll(new FontIcon(icon), text);
        getChildren().addAll(buttons);
        Views.show(this, true);
    }

    public final void hide() {
        Views.show(this, false);
    }

    public static Button dismissal(String key, Runnable action) {
        return Views.button(Texts.get(key), action, Styles.SMALL, Styles.FLAT);
    }
}
