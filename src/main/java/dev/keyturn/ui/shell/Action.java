package dev.keyturn.ui.shell;

import dev.keyturn.ui.common.Texts;
import java.util.function.BooleanSupplier;
import javafx.scene.input.KeyCombination;
import org.jspecify.annotations.Nullable;

/** The menu bar, a shortcut and the search all offer the same actions. */
record Action(String text, @Nullable KeyCombination keys, BooleanSupplier available, Runnable run) {
    static Action of(String key, Runnable run) {
        return new Action(Texts.get(key), null, () -> true, run);
    }

    Action on(String combination) {
        return new Action(text, KeyCombination.valueOf(combination), available, run);
    }

    Action when(BooleanSupplier condition) {
        return new Action(text, keys, condition, run);
    }

    String keysInWords() {
        return keys == null ? "" : keys.getDisplayText();
    }
}
