package dev.keyturn.ui.holders;

import dev.keyturn.base.Result;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.token.search.TokenMap;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javafx.scene.control.Label;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;

/** How one holder stands in a picture, with a sentence about it or the empty text. */
public record Mark(Tone tone, Ikon icon, String word, String detail) {
    public static Mark of(HolderSearch.Basis basis, String detail) {
        String word = Texts.of("basis", basis);
        return switch (basis) {
            case REMEMBERED -> new Mark(Tone.INFO, Feather.BOOKMARK, word, detail);
            case FOUND -> new Mark(Tone.SUCCESS, Feather.CHECK_CIRCLE, word, detail);
            case POSSIBLE -> new Mark(Tone.NEUTRAL, Feather.HELP_CIRCLE, word, detail);
            case PROPOSED -> new Mark(Tone.WARNING, Feather.TERMINAL, word, detail);
        };
    }

    public static Mark of(Result result, String detail) {
        String word = Texts.of("result", result);
        return switch (result) {
            case PENDING -> new Mark(Tone.NEUTRAL, Feather.CLOCK, word, detail);
            case PROVEN -> new Mark(Tone.SUCCESS, Feather.CHECK_CIRCLE, word, detail);
            case DELIVERED -> new Mark(Tone.INFO, Feather.SEND, word, detail);
            case CONFIRMED -> new Mark(Tone.INFO, Feather.USER_CHECK, word, detail);
            case FAILED -> new Mark(Tone.DANGER, Feather.X_OCTAGON, word, detail);
        };
    }

    public static Mark planned() {
        return new Mark(Tone.INFO, Feather.ARROW_RIGHT, Texts.get("picture.planned"), "");
    }

    /** Marks a holder that has, or will have, no token that works. */
    public static Mark danger(String key) {
        return new Mark(Tone.DANGER, Feather.X_OCTAGON, Texts.get(key), "");
    }

    /** Returns what is remembered of a token, and what the map has of it. */
    public static Map<Holder, Mark> ofKnown(ListedToken token, List<TokenMap.Entry> mapped) {
        Map<Holder, Mark> marks = new LinkedHashMap<>();
        mapped.stream()
                .filter(entry -> entry.basis() != HolderSearch.Basis.PROPOSED)
                .forEach(entry -> marks.put(
                        entry.holder(),
                        of(
                                entry.basis(),
                                entry.holder() instanceof ProcessHolder
                                        ? Texts.get("picture.program", entry.program())
                                        : entry.exposure())));
        token.holders().forEach(holder -> marks.putIfAbsent(holder, of(HolderSearch.Basis.REMEMBERED, "")));
        return marks;
    }

    /** Returns how far each holder of a rotation has come, and those that it has missed. */
    public static Map<Holder, Mark> ofRotation(Rotation rotation) {
        Map<Holder, Mark> marks = new LinkedHashMap<>();
        Mark without = danger(rotation.terms().revoked() ? "picture.revoked" : "picture.missed");
        rotation.deliveries().forEach(each -> marks.put(each.holder(), of(each.result(), each.detail())));
        if (rotation.terms().revoked() && !rotation.issued()) {
            rotation.terms().holders().forEach(holder -> marks.putIfAbsent(holder, without));
        }
        Pause paused = rotation.pause();
        if (paused != null) {
            paused.missed().forEach(holder -> marks.put(holder, without));
        }
        return marks;
    }

    public Label badge() {
        return tone.badge(word, icon);
    }
}
