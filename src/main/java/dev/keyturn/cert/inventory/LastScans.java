package dev.keyturn.cert.inventory;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.Finding.Severity;
import dev.keyturn.store.CacheFile;
import dev.keyturn.store.Section;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Holds the newest scan of each cluster and of the watched targets, which also fills the gaps of the next. */
public record LastScans(List<ScanResult> all) {
    public static final CacheFile<LastScans> FILE =
            new CacheFile<>("last-scan", new Section<>("scans", LastScans.class, new LastScans(List.of())));

    public LastScans with(List<ScanResult> newer) {
        List<String> replaced = newer.stream().map(ScanResult::scope).toList();
        Stream<ScanResult> kept = all.stream().filter(scan -> !replaced.contains(scan.scope()));
        return new LastScans(Stream.concat(kept, newer.stream()).toList());
    }

    public LastScans only(Collection<String> scopes) {
        return new LastScans(
                all.stream().filter(scan -> scopes.contains(scan.scope())).toList());
    }

    public LastScans without(Set<String> ids) {
        return new LastScans(all.stream()
                .map(scan -> scan.withItems(scan.items().stream()
                        .filter(item -> !ids.contains(item.id()))
                        .toList()))
                .toList());
    }
    /** Returns the scans with their dates judged again. */
    public List<ScanResult> aged(ExpiryThresholds horizon) {
        return all.stream()
                .map(scan -> scan.withItems(
                        scan.items().stream().map(item -> aged(item, horizon)).toList()))
                .toList();
    }

    /**
     * Completes a new scan with what was last seen where this scan could not look. A certificate goes on running out while its
     * node is away.
     */
    public ScanResult completed(ScanResult fresh, Duration within) {
        Set<String> unchecked =
                fresh.unchecked().stream().map(NotChecked::source).collect(toSet());
        Set<String> ids = fresh.items().stream().map(InventoryItem::id).collect(toSet());
        Set<String> answered = fresh.items().stream()
                .flatMap(item -> item.sightings().stream())
                .map(LastScans::source)
                .collect(toSet());
        boolean noNodeAnswered = !unchecked.isEmpty() && fresh.nodes().isEmpty();
        ExpiryThresholds horizon = new ExpiryThresholds(fresh.time(), within);
        List<InventoryItem> items = new ArrayList<>(fresh.items());
        for (ScanResult before : only(List.of(fresh.scope())).all()) {
            for (InventoryItem item : before.items()) {
                String part = item.kind() == InventoryItem.Kind.TOKEN ? "/tokens" : "/nodes";
                List<Sighting> away = item.sightings().stream()
                        .filter(each -> each.how() != Sighting.How.SAVED && !answered.contains(source(each)))
                        .filter(each -> unchecked.contains(each.owner())
                                || (!each.cluster().isEmpty() && noNodeAnswered)
                                || unchecked.contains(each.cluster() + part))
                        .toList();
                if (!away.isEmpty() && !ids.contains(item.id())) {
                    items.add(aged(remembered(item, away, before.time()), horizon));
                }
            }
        }
        return fresh.withItems(items);
    }

    private static String source(Sighting sighting) {
        return sighting.node().isEmpty() ? sighting.toString() : sighting.owner();
    }

    private static InventoryItem remembered(InventoryItem item, List<Sighting> away, Instant seen) {
        boolean marked = item.findings().stream().anyMatch(each -> each.code() == Code.NOT_SEEN);
        Finding mark = Code.NOT_SEEN.as(
                Severity.INFO,
                "it could not be checked, and is shown as it was on " + PlainText.time(seen),
                "scan again once its source can be reached");
        return item.with(away, Stream.concat(item.findings().stream(), marked ? Stream.of() : Stream.of(mark)));
    }

    private static InventoryItem aged(InventoryItem item, ExpiryThresholds horizon) {
        Optional<Finding> before =
                item.findings().stream().filter(Finding::isAboutTheEnd).findFirst();
        String remedy = before.map(Finding::remedy).orElse("scan again, and renew it if it is still in use");
        String subject =
                item.limit().map(link -> "'" + link.name() + "', on its path,").orElse("it");
        Finding now = horizon.ofEnd(subject, item.end(), remedy).orElse(null);
        boolean byDateAlone = item.kind() == InventoryItem.Kind.CERTIFICATE
                || item.kind() == InventoryItem.Kind.REPORTED
                || item.kind() == InventoryItem.Kind.LICENCE;
        if (now == null || (!byDateAlone && now.code() != Code.EXPIRED)) {
            return item;
        }
        if (!byDateAlone) {
            // The others may be meant to run out, or have been renewed since. Only a scan can tell.
            now = now.withSeverity(before.map(Finding::severity).orElse(Severity.WARNING));
        }
        Stream<Finding> others = item.findings().stream().filter(each -> !each.isAboutTheEnd());
        return item.with(item.sightings(), Stream.concat(others, Stream.of(now)));
    }
}
