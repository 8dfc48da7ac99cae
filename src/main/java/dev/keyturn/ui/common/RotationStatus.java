package dev.keyturn.ui.common;

import dev.keyturn.rotation.Rotation;
import javafx.scene.control.Label;
import org.kordamp.ikonli.feather.Feather;

/** A rotation, with who is driving it and, if this window is, what it is doing. */
public record RotationStatus(Rotation rotation, Driver driver, String doing) {
    /** Who is at work on it. */
    public enum Driver {
        NOBODY,
        THIS_WINDOW,
        ANOTHER_KEYTURN
    }

    /** Paused or interrupted. */
    public boolean needsAttention() {
        return !rotation.isFinished() && driver == Driver.NOBODY;
    }

    public boolean isInterrupted() {
        return needsAttention() && rotation.pause() == null;
    }

    public Label badge() {
        if (isInterrupted()) {
            return Tone.DANGER.badge(Texts.get("state.interrupted"), Feather.ZAP_OFF);
        }
        String word = Texts.of("state", rotation.state());
        return switch (rotation.state()) {
            case DONE ->
                rotation.unchecked().isEmpty()
                        ? Tone.SUCCESS.badge(word)
                        : Tone.WARNING.badge(Texts.get("state.partly"));
            case ROLLED_BACK -> Tone.NEUTRAL.badge(word, Feather.ROTATE_CCW);
            case PAUSED -> Tone.WARNING.badge(word, Feather.PAUSE_CIRCLE);
            default -> Tone.INFO.badge(word, Feather.ROTATE_CW);
        };
    }
}
