package dev.keyturn.ui.overview;

import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cert.inventory.view.Outage;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the overview says of certificates. It is worked out off the FX thread, since there may be tens of thousands.
 *
 * @param inventory the chosen cluster's
 * @param pressing those that need the administrator, less those of the outage, with like findings together
 * @param next the first few of the others to end
 * @param elsewhere the number of critical certificates in each other cluster that has any
 */
record CertificateFacts(
        Inventory inventory,
        long critical,
        long warnings,
        Optional<Outage> outage,
        List<List<InventoryItem>> pressing,
        List<InventoryItem> next,
        Map<String, Long> elsewhere) {
    static final CertificateFacts NONE = of(Inventory.NONE, "", Instant.EPOCH);

    private static final int MOST_NEXT = 4;

    static CertificateFacts of(Inventory everything, String cluster, Instant now) {
        Inventory chosen = everything.ofCluster(cluster);
        Optional<Outage> outage = Outage.of(chosen, cluster, now);
        Set<String> told = outage.map(Outage::items).orElse(Set.of());
        Map<List<Object>, List<InventoryItem>> alike = chosen.items().stream()
                .filter(item -> item.isPressing() && !told.contains(item.id()))
                .collect(Collectors.groupingBy(CertificateFacts::likeness, LinkedHashMap::new, Collectors.toList()));
        List<InventoryItem> next = chosen.items().stream()
                .filter(item -> !item.isPressing() && item.end().isAfter(now) && item.stopsBy(item.end()))
                .limit(MOST_NEXT)
                .toList();
        Map<String, Long> elsewhere = new LinkedHashMap<>();
        for (ScanResult scan : everything.scans()) {
            if (!scan.scope().isEmpty() && !scan.scope().equals(cluster)) {
                elsewhere.put(scan.scope(), Inventory.unsorted(scan).count(Finding.Severity.CRITICAL));
            }
        }
        elsewhere.values().removeIf(count -> count == 0);
        return new CertificateFacts(
                chosen,
                chosen.count(Finding.Severity.CRITICAL),
                chosen.count(Finding.Severity.WARNING),
                outage,
                List.copyOf(alike.values()),
                next,
                elsewhere);
    }

    private static List<Object> likeness(InventoryItem item) {
        Finding worst = item.worst().orElseThrow();
        return List.of(item.kind(), worst.code(), worst.severity());
    }
}
