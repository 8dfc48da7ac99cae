package dev.keyturn.ui.common;

import dev.keyturn.base.Secret;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import javafx.animation.PauseTransition;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.input.Clipboard;
import javafx.scene.input.DataFormat;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Copies text, and takes a secret off the clipboard again after a while. */
public final class SecretClipboard {
    public static final Duration LIFETIME = Duration.ofSeconds(30);

    private final PauseTransition timer;
    private @Nullable Secret copied;

    public SecretClipboard(Duration lifetime) {
        timer = new PauseTransition(javafx.util.Duration.millis((double) lifetime.toMillis()));
        timer.setOnFinished(event -> clear());
    }

    /** Returns a button that copies the text as it is at the time. */
    public static Button button(String key, Ikon icon, Supplier<String> text, String... styles) {
        Button button = Views.styled(new Button(Texts.get(key), new FontIcon(icon)), styles);
        button.setOnAction(event -> copyText(text.get(), button));
        return Views.unshrinkable(button);
    }

    /** Copies, and has the button say so for a moment. */
    public static void copyText(String text, Button source) {
        copyText(text);
        Node icon = source.getGraphic();
        if (icon instanceof FontIcon font && font.getIconCode() != Feather.CHECK) {
            Ikon usual = font.getIconCode();
            font.setIconCode(Feather.CHECK);
            PauseTransition moment = new PauseTransition(javafx.util.Duration.seconds(1.5));
            moment.setOnFinished(event -> font.setIconCode(usual));
            moment.play();
        }
    }

    public static void copyText(String text) {
        Clipboard.getSystemClipboard().setContent(Map.of(DataFormat.PLAIN_TEXT, text));
    }

    public void copy(Secret secret, Button source) {
        copyText(secret.reveal(), source);
        copied = secret;
        timer.playFromStart();
    }

    /** Whatever the user has copied since is left alone. */
    public void clear() {
        Clipboard clipboard = Clipboard.getSystemClipboard();
        if (copied != null && copied.reveal().equals(clipboard.getString())) {
            // On X11, clear() alone leaves the old text with a clipboard manager.
            clipboard.setContent(Map.of(DataFormat.PLAIN_TEXT, ""));
        }
        copied = null;
        timer.stop();
    }
}
