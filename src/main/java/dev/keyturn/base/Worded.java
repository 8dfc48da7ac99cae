package dev.keyturn.base;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An enum whose constants have a spelling for commands, JSON and files. Scripts depend on these spellings. */
public interface Worded {
    String name();

    /** Returns the name in lower case, with hyphens for its underscores. */
    default String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static <T extends Worded> Optional<T> find(T[] constants, @Nullable String word) {
        return Stream.of(constants).filter(each -> each.word().equals(word)).findFirst();
    }
}
