package dev.keyturn.ui.session;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** Shows a dialog's fields, with room below for the result of sending them, and reads what was typed. */
public class Form extends Fields {
    public final Notice result = new Notice();
    protected final ViewContext desk;
    private final BackgroundTask job = new BackgroundTask();
    private Dialogs.Handle dialog = () -> {};

    public Form(ViewContext desk, Node... introduction) {
        super(130);
        this.desk = desk;
        setPrefWidth(680);
        Node working = Views.progressBar("working");
        job.running().subscribe(running -> Views.show(working, running));
        getChildren().addAll(result, working);
        add(introduction);
    }

    /** Returns the path that a field suggests for something to be written. */
    public static String inHome(String name) {
        return Path.of(System.getProperty("user.home"), name).toString();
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

    /** Returns the password that was typed, if one was. */
    public static List<Secret> passwords(PasswordField field) {
        return field.getText().isEmpty() ? List.of() : List.of(Secret.of(field.getText()));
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
     * Opens the form as a dialog.
     *
     * @param submit reads the fields, and throws what is wrong with them. It ends with {@link #send}, {@link #save} or {@link #close}
     */
    public void open(String title, String actionKey, Runnable submit) {
        open(title, actionKey, Styles.ACCENT, submit);
    }

    public void open(String title, String actionKey, String style, Runnable submit) {
        dialog = desk.dialogs().ask(title, this, Texts.get(actionKey), style, unused -> {
            if (!job.running().get()) {
                attempt(submit);
            }
        });
    }

    /** Does the work off the FX thread. The dialog closes once that has succeeded and the session has been read again. */
    public <T> void send(Supplier<T> work, Consumer<T> done) {
        job.start(work, value -> finish(() -> done.accept(value)), result::show);
    }

    /** Sends work that has no result. */
    public void save(Runnable work, Runnable done) {
        job.run(work, () -> finish(done), result::show);
    }

    public void save(Runnable work) {
        save(work, () -> {});
    }

    public void close() {
        dialog.close();
    }

    private void finish(Runnable done) {
        desk.session().reload(() -> {
            close();
            done.run();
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
}
