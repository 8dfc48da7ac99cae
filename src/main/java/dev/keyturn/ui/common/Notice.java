package dev.keyturn.ui.common;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javafx.scene.AccessibleRole;
import javafx.scene.Node;
import javafx.scene.control.ContentDisplay;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows a boxed message with what to do about it. It takes no room while it has nothing to say. */
public final class Notice extends HBox {
    private static final int LONGEST_TITLE = 140;

    public Notice() {
        clear();
    }

    public static Notice of(Tone tone, String message, String detail, Node... more) {
        Notice notice = new Notice();
        notice.show(tone, message, detail, more);
        return notice;
    }

    public static Notice of(KeyturnException failure, Node... more) {
        Notice notice = new Notice();
        notice.show(failure, more);
        return notice;
    }

    /** Returns a warning, from a message that was worded for the terminal. */
    public static Notice warning(String message) {
        return of(Tone.WARNING, Texts.sentence(message), "");
    }

    /** Returns a notice that is hidden if everything was checked. */
    public static Notice ofUnchecked(List<NotChecked> unchecked) {
        Notice notice = new Notice();
        notice.showUnchecked(unchecked);
        return notice;
    }

    public void show(Tone tone, String message, String detail, Node... more) {
        boolean titled = !detail.isEmpty() && message.length() <= LONGEST_TITLE;
        VBox text = new VBox(4, Views.paragraph(message, titled ? "notice-title" : "notice-text"));
        if (!detail.isEmpty()) {
            text.getChildren().add(Views.paragraph(detail, "notice-text"));
        }
        text.getChildren().addAll(more);
        setHgrow(text, Priority.ALWAYS);
        getStyleClass().setAll("notice", tone.style());
        getChildren().setAll(new FontIcon(tone.icon), text);
        setMinHeight(USE_PREF_SIZE);
        setAccessibleRole(AccessibleRole.TEXT);
        setAccessibleText(message + " " + detail);
        Views.show(this, true);
    }

    public void show(KeyturnException failure, Node... more) {
        show(Tone.DANGER, Texts.sentence(failure.getMessage()), Texts.sentence(failure.hint()), more);
        explain(failure.code());
    }

    /** Adds a link to the code's entry in the manual, beside the message that it shows. */
    public void explain(ErrorCode code) {
        CodeLink link = new CodeLink(code, (VBox) getChildren().get(1));
        link.setContentDisplay(ContentDisplay.GRAPHIC_ONLY);
        getChildren().add(link);
    }

    /** Lists a rotation's warnings, and what it could not check. */
    public void showWarnings(List<String> warnings, List<NotChecked> unchecked) {
        List<String> lines = Stream.concat(
                        warnings.stream(),
                        NotChecked.summarised(unchecked).stream()
                                .map(each -> each.source() + ": " + each.message() + "."))
                .map(PlainText::line)
                .toList();
        showLines(lines, line -> line, Texts.get("rotation.warnings", lines.size()));
    }

    /** Lists what was not checked, each reason once. */
    public void showUnchecked(List<NotChecked> unchecked) {
        List<String> lines = NotChecked.summarised(unchecked).stream()
                .map(each ->
                        PlainText.line(HolderPhrases.within(each.source())) + ". " + Texts.sentence(each.message()))
                .toList();
        showLines(lines, line -> Texts.get("unchecked", line), Texts.get("unchecked.several"));
    }

    private void showLines(List<String> lines, UnaryOperator<String> alone, String heading) {
        if (lines.isEmpty()) {
            clear();
        } else if (lines.size() == 1) {
            show(Tone.WARNING, alone.apply(lines.get(0)), "");
        } else {
            List<String> bulleted = lines.stream().map(line -> "\u2022 " + line).toList();
            show(Tone.WARNING, heading, "", Views.lines(bulleted));
        }
    }

    public void clear() {
        getChildren().clear();
        setAccessibleText("");
        Views.show(this, false);
    }
}
