package dev.keyturn.ui.common;

import dev.keyturn.base.PlainText;
import java.util.List;
import java.util.Locale;
import java.util.ResourceBundle;
import java.util.function.Function;
import java.util.regex.Pattern;
import javafx.util.StringConverter;
import org.jspecify.annotations.Nullable;

/** Reads the window's words, from its resource bundle. */
public final class Texts {
    public static final ResourceBundle BUNDLE = ResourceBundle.getBundle("dev.keyturn.ui.common.texts");

    private static final Pattern FLAG = Pattern.compile(" \\((--|'keyturn )[^)]*\\)|: --\\S+ \\S+$");
    private static final Pattern PLAIN_FIRST_WORD = Pattern.compile("[a-z]+[ ,;].*", Pattern.DOTALL);

    private Texts() {}

    public static String get(String key, Object... arguments) {
        return BUNDLE.getString(key).formatted(arguments);
    }

    /** Returns the text for a constant, under {@code prefix.constant_name}. */
    public static String of(String prefix, Enum<?> constant) {
        return get(prefix + "." + constant.name().toLowerCase(Locale.ROOT));
    }

    /** Turns a message for the terminal into a sentence, with no flags or holders' syntax, and with a capital unless it starts with a name. */
    public static String sentence(String message) {
        String text = PlainText.line(HolderPhrases.within(FLAG.matcher(message).replaceAll("")));
        if (text.isEmpty()) {
            return text;
        }
        String capitalised = PLAIN_FIRST_WORD.matcher(text).matches()
                ? Character.toUpperCase(text.charAt(0)) + text.substring(1)
                : text;
        return capitalised.endsWith(".") ? capitalised : capitalised + ".";
    }

    /** Shortens a token's description enough to head a page in two lines. */
    public static String heading(String description) {
        return PlainText.shorten(PlainText.line(description).strip(), 90);
    }

    /** Names the first few items on one line, and says how many more there are. */
    public static <T> String few(List<T> items, Function<T, String> name) {
        return PlainText.line(PlainText.few(items, name));
    }

    public static <T> StringConverter<T> converter(Function<T, String> words) {
        return new StringConverter<>() {
            @Override
            public String toString(@Nullable T value) {
                return value == null ? "" : words.apply(value);
            }

            @Override
            public T fromString(String text) {
                throw new UnsupportedOperationException("the choices cannot be edited");
            }
        };
    }

    /** Puts a time's distance from now under it, for a narrow list. */
    public static String onTwoLines(String time) {
        return time.replace(" (", "\n(");
    }
}
