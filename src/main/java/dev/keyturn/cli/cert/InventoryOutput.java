package dev.keyturn.cli.cert;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.pki.x509.CertDetails;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** Prints an inventory for people to read. */
final class InventoryOutput {
    private InventoryOutput() {}

    static void print(Terminal terminal, Inventory inventory, Instant now, boolean details) {
        if (details) {
            inventory.items().forEach(item -> details(terminal, item));
        } else {
            table(terminal, inventory, now);
        }
        for (ScanResult.KeyNote key : inventory.keys()) {
            String owner = key.matches().isEmpty()
                    ? "none of these"
                    : key.matches().get(0).substring(0, 8);
            String about = key.algorithm() == null ? "not opened" : key.algorithm() + ", of " + owner;
            terminal.print(key.source() + " has a private key (" + about + "), which is not shown.");
        }
        inventory.notes().forEach(note -> terminal.print("Note: " + note));
        terminal.print(inventory.summary());
    }

    private static void table(Terminal terminal, Inventory inventory, Instant now) {
        TextTable table = new TextTable("STOPS WORKING", "IN", "STATUS", "KIND", "NAME", "SHA-256", "SEEN AT");
        for (InventoryItem item : inventory.items()) {
            table.row(
                    PlainText.time(item.end()),
                    item.end().isBefore(now) ? "ended" : Durations.roughly(Duration.between(now, item.end())),
                    item.worst().map(each -> each.severity().word()).orElse("ok"),
                    item.kind().word(),
                    PlainText.shorten(item.name(), 44),
                    item.hasCertificate() ? item.id().substring(0, 8) : "",
                    PlainText.few(item.owners()));
        }
        table.printTo(terminal, "Nothing that expires was found.");
        for (InventoryItem item : inventory.items()) {
            if (!item.findings().isEmpty()) {
                terminal.print("");
                terminal.print(
                        item.name() + (item.hasCertificate() ? " (" + item.id().substring(0, 8) + ")" : ""));
                findings(terminal, item);
            }
        }
        terminal.print("");
    }

    private static void details(Terminal terminal, InventoryItem item) {
        Map<String, String> fields =
                new LinkedHashMap<>(item.certificate().map(CertDetails::of).orElse(Map.of()));
        String limit = item.limit().map(link -> ", with " + link.name()).orElse("");
        fields.put("Stops working", PlainText.time(item.end()) + limit);
        InventoryItem.Standing standing = item.standing();
        if (standing != null) {
            String above =
                    standing.above().stream().map(link -> " < " + link.name()).collect(joining());
            fields.put("Path", item.name() + above + (standing.trusted() ? " (trusted)" : " (not trusted)"));
        }
        terminal.print(item.name() + " (" + item.kind().word() + ")");
        fields.forEach((label, value) -> terminal.print("  %-24s %s".formatted(label, value)));
        item.sightings().forEach(each -> terminal.print("  %-24s %s".formatted("Seen at", each)));
        findings(terminal, item);
        terminal.print("");
    }

    private static void findings(Terminal terminal, InventoryItem item) {
        for (Finding finding : item.findings()) {
            terminal.print(
                    "  " + finding.severity().word() + " " + finding.code().word() + ": " + finding.message());
            terminal.print("    remedy: " + finding.remedy());
        }
    }
}
