package dev.keyturn.cert.inventory;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.Finding.Severity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Brings an earlier scan up to date, or lets it fill the gaps of a new one. */
public final class EarlierScans {
    private EarlierScans() {}

    /** Returns the scan with its dates judged again. */
    public static ScanResult aged(ScanResult scan, ExpiryThresholds horizon) {
        return scan.withItems(
                scan.items().stream().map(item -> aged(item, horizon)).toList());
    }

    /**
     * Completes the scan with what was last seen where this scan could not look. A certificate goes on running out while its
     * node is away.
     */
    public static ScanResult completed(ScanResult fresh, LastScans earlier, Duration within) {
        Set<String> unchecked =
                fresh.unchecked().stream().map(NotChecked::source).collect(toSet());
        Set<String> ids = fresh.items().stream().map(InventoryItem::id).collect(toSet());
        Set<String> answered = fresh.items().stream()
                .flatMap(item -> item.sightings().stream())
                .map(EarlierScans::source)
                .collect(toSet());
        boolean noNodeAnswered = !unchecked.isEmpty() && fresh.nodes().isEmpty();
        ExpiryThresholds horizon = new ExpiryThresholds(fresh.time(), within);
        List<InventoryItem> items = new ArrayList<>(fresh.items());
        for (ScanResult before : earlier.only(List.of(fresh.scope())).all()) {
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
