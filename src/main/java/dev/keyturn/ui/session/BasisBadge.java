package dev.keyturn.ui.session;

import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import javafx.scene.control.Label;
import org.kordamp.ikonli.feather.Feather;

/** Shows how sure it is that a holder has a token. */
public final class BasisBadge {
    private BasisBadge() {}

    public static Label of(HolderSearch.Basis basis) {
        String word = Texts.of("basis", basis);
        return switch (basis) {
            case REMEMBERED -> Tone.INFO.badge(word, Feather.BOOKMARK);
            case FOUND -> Tone.SUCCESS.badge(word);
            case POSSIBLE -> Tone.NEUTRAL.badge(word, Feather.HELP_CIRCLE);
            case PROPOSED -> Tone.WARNING.badge(word, Feather.TERMINAL);
        };
    }
}
