package dev.keyturn.cert.inventory;

import dev.keyturn.base.NotChecked;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds what one look at one cluster found, or at the files and addresses that belong to none.
 *
 * @param scope the cluster's name, or empty
 * @param notes what is known only in part, and is no failure
 */
public record ScanResult(
        String scope,
        Instant time,
        List<InventoryItem> items,
        List<NodeTrust> nodes,
        List<KeyNote> keys,
        List<NotChecked> unchecked,
        List<String> notes) {
    /**
     * A private key that was met in a file. Nothing of it is kept.
     *
     * @param algorithm null if it could not be opened
     * @param matches the SHA-256 of the certificates that it belongs to
     */
    public record KeyNote(String source, @Nullable String algorithm, boolean encrypted, List<String> matches) {}

    public ScanResult withUnchecked(List<NotChecked> next) {
        return new ScanResult(scope, time, items, nodes, keys, next, notes);
    }

    ScanResult withItems(List<InventoryItem> next) {
        return new ScanResult(scope, time, next, nodes, keys, unchecked, notes);
    }
}
