package dev.keyturn.ui.common;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.file.Manual;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.Pane;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Unfolds the manual's entry for a code, under the message that has it. */
public final class CodeLink extends Hyperlink {
    private @Nullable Label entry;

    /** The entry becomes the last part of that box. */
    public CodeLink(ErrorCode code, Pane box) {
        super(code.word(), new FontIcon(Feather.HELP_CIRCLE));
        getStyleClass().add("code-link");
        setMinWidth(USE_PREF_SIZE);
        setAccessibleText(Texts.get("code.explain", code.word()));
        setTooltip(new Tooltip(getAccessibleText()));
        setOnAction(event -> {
            if (entry == null) {
                entry = Views.paragraph(
                        Texts.get(
                                "code.entry",
                                code.word(),
                                Manual.entry(code.word()).orElseThrow()),
                        "muted");
                box.getChildren().add(entry);
            } else {
                box.getChildren().remove(entry);
                entry = null;
            }
        });
    }
}
