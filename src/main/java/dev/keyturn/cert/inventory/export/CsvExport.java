package dev.keyturn.cert.inventory.export;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.Sighting;
import java.io.PrintWriter;

/** Writes an inventory as RFC 4180 rows, with one more for each thing that was not checked. */
final class CsvExport {
    private static final String HEADINGS =
            "kind,name,sha256,subject,issuer,notBefore,notAfter,effectiveNotAfter,limitedBy,trusted,severity,findings,sources";

    private CsvExport() {}

    static void write(Inventory inventory, PrintWriter out) {
        out.print(HEADINGS + "\r\n");
        for (InventoryItem item : inventory.items()) {
            Markup.csvRow(
                    out,
                    item.kind().word(),
                    item.name(),
                    item.hasCertificate() ? item.id() : "",
                    requireNonNullElse(item.subject(), ""),
                    requireNonNullElse(item.issuer(), ""),
                    item.notBefore() == null ? "" : PlainText.rfc3339(item.notBefore()),
                    PlainText.rfc3339(item.notAfter()),
                    PlainText.rfc3339(item.end()),
                    item.limit().map(InventoryItem.Link::name).orElse(""),
                    item.standing() == null
                            ? ""
                            : Boolean.toString(item.standing().trusted()),
                    item.worst().map(each -> each.severity().word()).orElse(""),
                    item.findings().stream()
                            .map(each -> each.code().word() + ": " + each.message())
                            .collect(joining(" | ")),
                    item.sightings().stream().map(Sighting::toString).collect(joining(" | ")));
        }
        for (NotChecked each : inventory.unchecked()) {
            Markup.csvRow(
                    out,
                    "not-checked",
                    each.source(),
                    "",
                    "",
                    "",
                    "",
                    "",
                    "",
                    "",
                    "",
                    "",
                    each.message(),
                    each.source());
        }
    }
}
