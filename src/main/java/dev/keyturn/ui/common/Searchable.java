package dev.keyturn.ui.common;

import dev.keyturn.token.inventory.ListedToken;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Holds items with their search texts, which are worked out once and off the FX thread, so that a keystroke only filters. */
public record Searchable<T>(List<T> items, List<String> texts) {
    public static <T> Searchable<T> none() {
        return new Searchable<>(List.of(), List.of());
    }

    public static <T> Searchable<T> of(List<T> items, Function<T, String> text) {
        return new Searchable<>(
                items,
                items.stream()
                        .map(item -> text.apply(item).toLowerCase(Locale.ROOT))
                        .toList());
    }

    public List<T> matching(String words) {
        Predicate<String> wanted = ListedToken.search(words);
        return IntStream.range(0, items.size())
                .filter(i -> wanted.test(texts.get(i)))
                .mapToObj(items::get)
                .toList();
    }
}
