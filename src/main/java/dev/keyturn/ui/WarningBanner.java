package dev.keyturn.ui;

import atlantafx.base.theme.Styles;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.workspace.Workspace;
import javafx.application.Platform;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The strip that tells of trouble which failed nothing, such as a spare copy of the preferences that cannot be written. */
final class WarningBanner extends HBox {
    WarningBanner(Workspace workspace) {
        Label text = Views.paragraph("");
        text.setMaxWidth(Double.MAX_VALUE);
        text.setPrefWidth(0);
        setHgrow(text, Priority.ALWAYS);
        setMinHeight(USE_PREF_SIZE);
        getStyleClass().setAll("banner", Tone.WARNING.style());
        getChildren()
                .addAll(
                        new FontIcon(Feather.ALERT_TRIANGLE),
                        text,
                        Views.button(Texts.get("close"), () -> Views.show(this, false), Styles.SMALL, Styles.FLAT));
        Views.show(this, false);
        workspace.onWarning(warning -> Platform.runLater(() -> {
            text.setText(Texts.sentence(warning));
            Views.show(this, true);
        }));
    }
}
