package dev.keyturn.ui.rotations;

import dev.keyturn.procedure.Result;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import javafx.scene.control.Label;
import org.kordamp.ikonli.feather.Feather;

/** How a holder's or a node's result looks. */
final class Results {
    private Results() {}

    static Label badge(Result result) {
        String word = Texts.of("result", result);
        return switch (result) {
            case PENDING -> Tone.NEUTRAL.badge(word, Feather.CLOCK);
            case PROVEN -> Tone.SUCCESS.badge(word);
            case DELIVERED -> Tone.INFO.badge(word, Feather.SEND);
            case CONFIRMED -> Tone.INFO.badge(word, Feather.USER_CHECK);
            case FAILED -> Tone.DANGER.badge(word);
        };
    }
}
