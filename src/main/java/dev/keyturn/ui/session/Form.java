package dev.keyturn.ui.session;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Lays out a dialog's labelled fields, one to a row, with room below for the result of sending them. */
public final class Form extends VBox {
    public final Notice result = new Notice();

    private final BackgroundTask job = new BackgroundTask();
    private final VBox rows = new VBox(10);

    public Form() {
        super(12);
        setPrefWidth(680);
        ProgressBar working = new ProgressBar();
        working.getStyleClass().add(Styles.SMALL);
        working.setMaxWidth(Double.MAX_VALUE);
        working.setAccessibleText(Texts.get("working"));
        job.running().subscribe(running -> Views.show(working, running));
        getChildren().addAll(rows, result, working);
    }

    /** The label's text is under the key. The row goes when the field is hidden. */
    public <T extends Control> T add(String key, T field, Node... beside) {
        Label label = new Label(Texts.get(key));
        label.setLabelFor(field);
        label.setMinWidth(130);
        field.setId(key.replace('.', '-'));
        field.setAccessibleText(label.getText());
        Views.growing(field);
        HBox row = Views.row(8, label, field);
        row.getChildren().addAll(beside);
        field.visibleProperty().subscribe(shown -> Views.show(row, shown));
        rows.getChildren().add(row);
        return field;
    }

    /** The field's prompt, if it has one, is under {@code key.prompt}. */
    public TextField text(String key, String value) {
        return add(key, prompted(key, new TextField(value)));
    }

    public PasswordField password(String key) {
        return add(key, prompted(key, new PasswordField()));
    }

    public TextField path(String key, String value, Consumer<TextField> browse) {
        TextField field = prompted(key, new TextField(value));
        Button button = Views.button(Texts.get("browse"), () -> browse.accept(field));
        button.setAccessibleText(Texts.get("form.browse", Texts.get(key)));
        return add(key, field, button);
    }

    public <E extends Enum<E>> ComboBox<E> choice(String key, List<E> choices) {
        ComboBox<E> box = new ComboBox<>(FXCollections.observableArrayList(choices));
        box.setConverter(Texts.converter(each -> Texts.of(key, each)));
        box.setValue(choices.get(0));
        return add(key, box);
    }
    /** Puts a button at the end of a field's row. */
    public void beside(TextField field, Button button) {
        ((HBox) field.getParent()).getChildren().add(button);
    }

    public void add(Node... more) {
        rows.getChildren().addAll(more);
    }

    /** A hidden field counts as empty. */
    public static String value(TextField field) {
        return field.isVisible() ? field.getText().strip() : "";
    }

    /** Returns null for an empty field. */
    public static <T> @Nullable T optional(TextField field, Function<String, T> parser) {
        return value(field).isEmpty() ? null : parser.apply(value(field));
    }

    public static List<NodePattern> nodes(TextField field) {
        return value(field).isEmpty() ? List.of() : NodePattern.parseList(value(field));
    }

    public static String required(TextField field) {
        if (value(field).isEmpty()) {
            field.requestFocus();
            throw new BadInputException(Texts.get("form.missing", field.getAccessibleText()), "");
        }
        return value(field);
    }

    /** Returns a password that was typed twice, and throws the text under the key if the two differ. */
    public static Secret repeated(PasswordField first, PasswordField again, String differKey) {
        if (!first.getText().equals(again.getText())) {
            throw new BadInputException(Texts.get(differKey), "");
        }
        return Secret.of(first.getText());
    }

    public static int number(TextField field) {
        if (!required(field).matches("\\d{1,6}")) {
            field.requestFocus();
            throw new BadInputException(Texts.get("form.number", field.getAccessibleText()), "");
        }
        return Integer.parseInt(value(field));
    }

    public static @Nullable Duration duration(TextField field) {
        return optional(field, Durations::parse);
    }

    /**
     * Opens the form as a dialog, which closes once the work has succeeded and the session has been read again.
     *
     * @param read takes the fields' values on the FX thread, and gives the work for another
     */
    public <T> void open(ViewContext desk, String title, String action, Supplier<Supplier<T>> read, Consumer<T> done) {
        open(desk, title, action, Styles.ACCENT, read, done);
    }

    /** Opens the form as a dialog, for work that has no result. */
    public void save(ViewContext desk, String title, String action, Supplier<Runnable> read) {
        open(desk, title, action, () -> BackgroundTask.withoutResult(read.get()), unused -> {});
    }

    public <T> void open(
            ViewContext desk, String title, String action, String style, Supplier<Supplier<T>> read, Consumer<T> done) {
        desk.dialogs().ask(title, this, action, style, dialog -> {
            Consumer<T> finish = value -> desk.session().reload(() -> {
                dialog.close();
                done.accept(value);
            });
            if (!job.running().get()) {
                attempt(() -> job.start(read.get(), finish, result::show));
            }
        });
    }

    /** Shows why the fields cannot be used, if they cannot. */
    public void attempt(Runnable reading) {
        result.clear();
        try {
            reading.run();
        } catch (KeyturnException e) {
            result.show(e);
        }
    }

    private static <T extends TextField> T prompted(String key, T field) {
        field.setPromptText(Texts.BUNDLE.containsKey(key + ".prompt") ? Texts.get(key + ".prompt") : "");
        return field;
    }
}
