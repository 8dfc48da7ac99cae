package dev.keyturn.cert.inventory.view;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.cert.inventory.InventoryItem;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Holds what a view shows of an inventory.
 *
 * @param words each must be found in the name, subject, issuer, ID, a place or a finding's code
 */
public record ItemFilter(String words, Sort sort, Instant marker) {
    /** Chooses the sort of item that is shown. */
    public enum Sort {
        ALL,
        FINDINGS,
        STOPPED,
        AUTHORITIES,
        CERTIFICATES,
        AUTOMATIC,
        TOKENS
    }

    public static Predicate<InventoryItem> containing(String words) {
        return containing(words, ItemFilter::textOf);
    }

    private static Predicate<InventoryItem> containing(String words, Function<InventoryItem, String> text) {
        List<String> wanted = Stream.of(words.toLowerCase(Locale.ROOT).split("\\s+", -1))
                .filter(word -> !word.isEmpty())
                // OpenSSL prints a fingerprint with colons.
                .map(word -> word.matches("(\\p{XDigit}{2}:){3,}\\p{XDigit}{0,2}") ? word.replace(":", "") : word)
                .toList();
        return wanted.isEmpty() ? item -> true : item -> wanted.stream().allMatch(text.apply(item)::contains);
    }

    /** What is searched is kept in {@code texts}, by ID, for the next filter over the same items. */
    public List<InventoryItem> apply(List<InventoryItem> items, Map<String, String> texts) {
        return items.stream()
                .filter(this::isOfSort)
                .filter(containing(words, item -> texts.computeIfAbsent(item.id(), id -> textOf(item))))
                .toList();
    }

    private boolean isOfSort(InventoryItem item) {
        return switch (sort) {
            case ALL -> true;
            case FINDINGS -> item.isPressing();
            case STOPPED -> item.stopsBy(marker);
            case AUTHORITIES -> item.kind() == InventoryItem.Kind.AUTHORITY;
            case CERTIFICATES ->
                item.kind() == InventoryItem.Kind.CERTIFICATE || item.kind() == InventoryItem.Kind.REPORTED;
            case AUTOMATIC -> item.kind() == InventoryItem.Kind.AUTOMATIC;
            case TOKENS -> !item.kind().isCertificate();
        };
    }

    private static String textOf(InventoryItem item) {
        StringJoiner text = new StringJoiner("\n")
                .add(item.name())
                .add(item.id())
                .add(requireNonNullElse(item.subject(), ""))
                .add(requireNonNullElse(item.issuer(), ""));
        item.sightings().forEach(each -> text.add(each.toString()));
        item.findings().forEach(each -> text.add(each.code().word()));
        return text.toString().toLowerCase(Locale.ROOT);
    }
}
