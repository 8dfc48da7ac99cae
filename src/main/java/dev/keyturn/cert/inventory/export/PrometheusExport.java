package dev.keyturn.cert.inventory.export;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Stream;

/** Writes an inventory in Prometheus's text format, as node_exporter's textfile collector takes it. */
final class PrometheusExport {
    private PrometheusExport() {}

    static void write(Inventory inventory, PrintWriter out) {
        List<InventoryItem> items = inventory.items();
        Markup.gauge(
                out,
                "keyturn_not_after_timestamp_seconds",
                "The end that a certificate, token or licence states.",
                items.stream().map(item -> labels(item) + " " + item.notAfter().getEpochSecond()));
        Markup.gauge(
                out,
                "keyturn_effective_not_after_timestamp_seconds",
                "When it stops working, which a CA on its path may bring forward.",
                items.stream().map(item -> labels(item) + " " + item.end().getEpochSecond()));
        Markup.gauge(
                out,
                "keyturn_trusted",
                "Whether a valid path leads to a trusted root.",
                items.stream()
                        .flatMap(item -> Stream.ofNullable(item.standing())
                                .map(standing -> labels(item) + (standing.trusted() ? " 1" : " 0"))));
        Markup.gauge(
                out, "keyturn_finding", "One for each finding.", items.stream().flatMap(PrometheusExport::findings));
        Markup.gauge(
                out,
                "keyturn_not_checked",
                "How many sources could not be read or reached.",
                Stream.of(" " + inventory.unchecked().size()));
        Markup.gauge(
                out,
                "keyturn_scan_timestamp_seconds",
                "When the oldest part of this was read.",
                inventory.time().stream().map(time -> " " + time.getEpochSecond()));
    }

    private static Stream<String> findings(InventoryItem item) {
        String owner = "{id=" + Markup.labelValue(item.id()) + ",name=" + Markup.labelValue(item.name());
        return item.findings().stream()
                .map(each -> owner + ",code=" + Markup.labelValue(each.code().word()) + ",severity="
                        + Markup.labelValue(each.severity().word()) + "} 1")
                .distinct();
    }

    private static String labels(InventoryItem item) {
        return "{id=" + Markup.labelValue(item.id()) + ",kind="
                + Markup.labelValue(item.kind().word()) + ",name=" + Markup.labelValue(item.name()) + ",seen_at="
                + Markup.labelValue(PlainText.few(item.owners())) + "}";
    }
}
