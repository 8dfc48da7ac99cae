package dev.keyturn.app.certificates;

import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import java.util.LinkedHashMap;
import java.util.Map;

/** An end that the administrator is told of unasked. It equals an earlier one unless it has become more urgent. */
public record DueExpiry(String id, Finding.Code code, Finding.Severity severity) {
    /** Returns what is due, with the soonest first. */
    public static Map<DueExpiry, InventoryItem> in(Inventory inventory) {
        Map<DueExpiry, InventoryItem> found = new LinkedHashMap<>();
        for (InventoryItem item : inventory.items()) {
            item.findings().stream()
                    .filter(DueExpiry::isDue)
                    .forEach(finding -> found.put(new DueExpiry(item.id(), finding.code(), finding.severity()), item));
        }
        return found;
    }

    private static boolean isDue(Finding finding) {
        return finding.code() == Finding.Code.EXPIRING
                ? finding.severity() != Finding.Severity.INFO
                : finding.code() == Finding.Code.EXPIRED && finding.severity() == Finding.Severity.CRITICAL;
    }
}
