package dev.keyturn.cert.inventory;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Several scans as one picture, with each distinct certificate once and the soonest to end first. */
public record Inventory(List<ScanResult> scans, List<InventoryItem> items) {
    public static final Inventory NONE = new Inventory(List.of(), List.of());

    public static Inventory of(List<ScanResult> scans) {
        Map<String, InventoryItem> byId = new LinkedHashMap<>();
        scans.forEach(scan -> scan.items().forEach(item -> byId.merge(item.id(), item, InventoryItem::merged)));
        return new Inventory(
                scans,
                byId.values().stream().sorted(InventoryItem.SOONEST_FIRST).toList());
    }

    /** Keeps the scan's order, which for files tells something. */
    public static Inventory unsorted(ScanResult scan) {
        return new Inventory(List.of(scan), scan.items());
    }

    /** Keeps only these items, as for an export of what a view shows. */
    public Inventory showing(List<InventoryItem> chosen) {
        return new Inventory(scans, chosen);
    }

    /** Keeps the scans of one cluster, and of what belongs to none. */
    public Inventory ofCluster(String cluster) {
        List<ScanResult> own = scans.stream()
                .filter(scan -> scan.scope().isEmpty() || scan.scope().equals(cluster))
                .toList();
        return own.size() == scans.size() ? this : of(own);
    }

    /** Returns the time of the oldest scan. */
    public Optional<Instant> time() {
        return scans.stream().map(ScanResult::time).min(Comparator.naturalOrder());
    }

    public List<NotChecked> unchecked() {
        return gathered(ScanResult::unchecked);
    }

    public List<String> notes() {
        return gathered(ScanResult::notes);
    }

    public List<NodeTrust> nodes() {
        return gathered(ScanResult::nodes);
    }

    public List<ScanResult.KeyNote> keys() {
        return gathered(ScanResult::keys);
    }

    public List<InventoryItem> only(Predicate<InventoryItem.Kind> wanted) {
        return items.stream().filter(item -> wanted.test(item.kind())).toList();
    }

    public long count(Finding.Severity severity) {
        return items.stream().filter(item -> item.has(severity)).count();
    }

    public boolean needsAttention() {
        return count(Finding.Severity.CRITICAL) > 0 || !unchecked().isEmpty();
    }

    /** Sums the inventory up in one sentence. */
    public String summary() {
        long certificates = only(InventoryItem.Kind::isCertificate).size();
        long others = items.size() - certificates;
        return PlainText.count(certificates, "certificate")
                + (others == 0 ? "" : " and " + PlainText.count(others, "other date")) + ": "
                + count(Finding.Severity.CRITICAL) + " critical, " + count(Finding.Severity.WARNING) + " with warnings"
                + (unchecked().isEmpty() ? "." : ", " + unchecked().size() + " not checked.");
    }

    private <T> List<T> gathered(Function<ScanResult, List<T>> part) {
        return scans.stream().flatMap(scan -> part.apply(scan).stream()).toList();
    }
}
