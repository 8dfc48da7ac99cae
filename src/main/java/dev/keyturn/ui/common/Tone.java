package dev.keyturn.ui.common;

import java.util.Locale;
import javafx.scene.control.Label;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Each kind of status has an icon, so that colour never stands alone. */
public enum Tone {
    NEUTRAL(Feather.CIRCLE),
    INFO(Feather.INFO),
    SUCCESS(Feather.CHECK_CIRCLE),
    WARNING(Feather.ALERT_TRIANGLE),
    DANGER(Feather.X_OCTAGON);

    final Feather icon;

    Tone(Feather icon) {
        this.icon = icon;
    }

    public String style() {
        return "tone-" + name().toLowerCase(Locale.ROOT);
    }

    /** Shows a status as an icon and a word. */
    public Label badge(String word) {
        return badge(word, icon);
    }

    public Label badge(String word, Ikon own) {
        Label badge = Views.unshrinkable(Views.label(word, "badge", style()));
        badge.setGraphic(new FontIcon(own));
        return badge;
    }
}
