package dev.keyturn.ui.services;

import dev.keyturn.base.PlainText;
import dev.keyturn.ghost.Finding;
import dev.keyturn.ghost.Ghost;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import javafx.scene.control.Label;
import org.kordamp.ikonli.feather.Feather;

/** Words a line of the Services view. */
final class FindingTexts {
    private FindingTexts() {}

    static String name(Finding row) {
        return PlainText.line(row.registration().id());
    }

    static Label badge(Finding row) {
        Ghost ghost = row.ghost();
        if (row.mended() != null) {
            return Tone.SUCCESS.badge(Texts.of("services.mended", row.mended()));
        }
        if (ghost == null) {
            return row.agentDown()
                    ? Tone.NEUTRAL.badge(Texts.get("services.down"), Feather.POWER)
                    : Tone.NEUTRAL.badge(Texts.get("services.sound"), Feather.CHECK);
        }
        String word = Texts.of("ghost", ghost.kind());
        return switch (ghost.kind()) {
            case FROZEN -> Tone.DANGER.badge(word, Feather.PAUSE_CIRCLE);
            case ORPHAN -> Tone.DANGER.badge(word, Feather.USER_X);
            case HIDDEN -> Tone.WARNING.badge(word, Feather.EYE_OFF);
            case LATENT -> Tone.WARNING.badge(word, Feather.CLOCK);
        };
    }

    /** Says what the registration does to the cluster now. */
    static String effect(Finding row) {
        Ghost ghost = row.ghost();
        if (row.quarantined()) {
            return Texts.get("effect.quarantined");
        }
        if (ghost == null || row.mended() != null) {
            return "\u2013";
        }
        if (!ghost.uncheckedNodes().isEmpty()) {
            return Texts.get(
                    "effect.esm", PlainText.count(ghost.uncheckedNodes().size(), "external node"));
        }
        boolean open = ghost.getsTraffic() || (!row.outcome().isEmpty() && ghost.kind() != Ghost.Kind.HIDDEN);
        return Texts.get(
                row.registration().service() == null ? "effect.node" : open ? "effect.traffic" : "effect.none");
    }
}
