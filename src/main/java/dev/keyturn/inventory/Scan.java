package dev.keyturn.inventory;

import dev.keyturn.base.Unchecked;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds what one look at one cluster found, or at the files and addresses that belong to none.
 *
 * @param scope the cluster's name, or empty
 * @param notes what is known only in part, and is no failure
 */
public record Scan(
        String scope,
        Instant time,
        List<Item> items,
        List<NodeTrust> nodes,
        List<KeyNote> keys,
        List<Unchecked> unchecked,
        List<String> notes) {
    /**
     * A private key that was met in a file. Nothing of it is kept.
     *
     * @param algorithm null if it could not be opened
     * @param matches the SHA-256 of the certificates that it belongs to
     */
    public record KeyNote(String source, @Nullable String algorithm, boolean encrypted, List<String> matches) {}

    public Scan withUnchecked(List<Unchecked> more) {
        return new Scan(
                scope,
                time,
                items,
                nodes,
                keys,
                Stream.concat(unchecked.stream(), more.stream()).toList(),
                notes);
    }

    Scan withItems(List<Item> next) {
        return new Scan(scope, time, next, nodes, keys, unchecked, notes);
    }
}
