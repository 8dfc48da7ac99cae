package dev.keyturn.ui.session;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.scene.control.TextInputControl;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Lays out labelled fields, one to a row. */
public class Fields extends VBox {
    private final VBox rows = new VBox(10);
    private final List<Control> labelled = new ArrayList<>();
    private final double labelWidth;

    Fields(double labelWidth) {
        super(12);
        this.labelWidth = labelWidth;
        getChildren().add(rows);
    }

    /** The label's text is under the key, and the field's prompt, if it has one, under {@code key.prompt}. */
    public final <T extends Control> T add(String key, T field, Node... beside) {
        if (field instanceof TextInputControl input && Texts.BUNDLE.containsKey(key + ".prompt")) {
            input.setPromptText(Texts.get(key + ".prompt"));
        }
        return addNarrow(key, Views.growing(field), beside);
    }

    /** Adds a field that leaves the spare width to what stands beside it. The row goes when the field is hidden. */
    public final <T extends Control> T addNarrow(String key, T field, Node... beside) {
        Label label = new Label(Texts.get(key));
        label.setLabelFor(field);
        label.setMinWidth(labelWidth);
        field.setId(key.replace('.', '-'));
        field.setAccessibleText(label.getText());
        HBox row = Views.append(Views.row(8, label, field), beside);
        field.visibleProperty().subscribe(shown -> Views.show(row, shown));
        rows.getChildren().add(row);
        labelled.add(field);
        return field;
    }

    /** The field is empty if the value is null. */
    public final TextField text(String key, @Nullable String value) {
        return add(key, new TextField(requireNonNullElse(value, "")));
    }

    public final TextField text(String key) {
        return text(key, "");
    }

    public final PasswordField password(String key) {
        return add(key, new PasswordField());
    }

    public final TextField path(String key, String value, Consumer<TextField> browse) {
        TextField field = new TextField(value);
        Button button = Views.button(Texts.get("browse"), () -> browse.accept(field));
        return add(key, field, Views.spoken(Texts.get("form.browse", Texts.get(key)), button));
    }

    public final <E extends Enum<E>> ComboBox<E> choice(String key, List<E> choices) {
        return add(key, Views.choices(new ComboBox<E>(), key, choices));
    }

    /** Adds a tick box in the fields' column. Its text is under the key. */
    public final CheckBox tickBox(String key) {
        CheckBox box = new CheckBox(Texts.get(key));
        setMargin(box, new Insets(0, 0, 0, labelWidth + 8));
        add(box);
        return box;
    }

    /** Puts more at the end of a field's row. */
    public final void beside(TextField field, Node... more) {
        Views.append((HBox) field.getParent(), more);
    }

    public final void add(Node... more) {
        rows.getChildren().addAll(more);
    }

    /** Returns the first labelled field that is not hidden. */
    public final Control firstField() {
        return labelled.stream().filter(Node::isVisible).findFirst().orElseThrow();
    }
}
