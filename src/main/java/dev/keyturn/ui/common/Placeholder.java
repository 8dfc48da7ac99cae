package dev.keyturn.ui.common;

import dev.keyturn.base.KeyturnException;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Takes the place of a view's content, to say that it is loading, is empty, or has failed. */
public final class Placeholder extends VBox {
    public Placeholder() {
        getStyleClass().add("empty-state");
    }

    /** Returns the label, for progress to be written into. */
    public Label loading(String what) {

        Label label = Views.paragraph(what, "muted");
        fill(Views.spoken(what, new ProgressIndicator()), label);
        return label;
    }

    public void empty(Ikon icon, String title, String text, Node... actions) {
        fill(new StackPane(new FontIcon(icon)), Views.paragraph(title, "empty-title"), Views.paragraph(text, "muted"));
        getChildren().get(0).getStyleClass().add("empty-icon");
        getChildren().addAll(actions);
    }

    /** The title is under the key, and the text under {@code key.text}. */
    public void empty(Ikon icon, String key, Node... actions) {
        empty(icon, Texts.get(key), Texts.get(key + ".text"), actions);
    }

    public void failed(KeyturnException failure, Runnable retry, Button... remedies) {
        HBox actions = new HBox(8, Views.button(Texts.get("retry"), retry));
        actions.getChildren().addAll(remedies);
        actions.setAlignment(Pos.CENTER);
        empty(Feather.ALERT_TRIANGLE, Texts.sentence(failure.getMessage()), Texts.sentence(failure.hint()), actions);
        getChildren().add(new CodeLink(failure.code(), this));
        tint(Tone.DANGER);
    }

    /** Colours the icon of an empty state. */
    public void tint(Tone tone) {
        getChildren().get(0).getStyleClass().add(tone.style());
    }

    /** Also stops a spinner, which would otherwise animate unseen. */
    public void hide() {
        getChildren().clear();
        Views.show(this, false);
    }

    private void fill(Node... nodes) {
        getChildren().setAll(nodes);
        Views.show(this, true);
    }
}
