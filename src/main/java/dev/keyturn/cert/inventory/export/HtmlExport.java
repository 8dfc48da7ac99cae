package dev.keyturn.cert.inventory.export;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.TimeSpan;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** Writes an inventory as one page that needs no script and no other file. */
final class HtmlExport {
    private static final Duration BEHIND = Duration.ofDays(90);
    private static final Duration AHEAD = Duration.ofDays(640);

    private HtmlExport() {}

    static void write(Inventory inventory, PrintWriter out) {
        Instant now = inventory.time().orElse(Instant.EPOCH);
        TimeSpan span = new TimeSpan(now.minus(BEHIND), now.plus(AHEAD));
        out.print("""
                <!DOCTYPE html>
                <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
                <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
                <title>Keyturn expiry report</title><style>
                """ + InputFiles.resource(HtmlExport.class, "report.css")
                + "</style></head><body>\n<h1>Expiry report</h1><p class=\"muted\">"
                + PlainText.time(now) + ". " + Markup.html(inventory.summary()) + "</p>\n");
        if (!inventory.unchecked().isEmpty() || !inventory.notes().isEmpty()) {
            out.print("<h2>Not checked</h2><ul>\n");
            inventory
                    .unchecked()
                    .forEach(each -> out.print("<li><b>" + Markup.html(each.source()) + "</b>: "
                            + Markup.html(each.message()) + "</li>\n"));
            inventory.notes().forEach(note -> out.print("<li class=\"muted\">" + Markup.html(note) + "</li>\n"));
            out.print("</ul>\n");
        }
        out.print(
                "<h2>Soonest first</h2><table><thead><tr><th>Stops working</th><th>Name</th><th>Findings</th><th>From "
                        + day(span.from()) + " to " + day(span.to()) + "</th></tr></thead><tbody>\n");
        inventory.items().forEach(item -> out.print(row(item, span, now)));
        out.print(
                "</tbody></table><p class=\"muted\">The line is the report's date. A hatched part lies beyond the end of a CA on that certificate's path.</p></body></html>\n");
    }

    private static String row(InventoryItem item, TimeSpan span, Instant now) {
        String findings = item.findings().stream()
                .map(each -> "<p><b class=\"" + each.severity().word() + "\">"
                        + each.severity().word() + "</b> <code>" + each.code().word() + "</code> "
                        + Markup.html(each.message()) + ". <span class=\"muted\">Remedy: " + Markup.html(each.remedy())
                        + ".</span></p>")
                .collect(joining());
        return "<tr><td><time>" + PlainText.time(item.end()) + "</time></td><td><b>" + Markup.html(item.name())
                + "</b> <span class=\"muted\">" + item.kind().word() + "</span><br>"
                + Markup.html(PlainText.few(item.owners()))
                + (item.hasCertificate() ? "<br><code>" + item.id() + "</code>" : "") + "</td><td>" + findings
                + "</td><td><div class=\"track "
                + item.worst().map(each -> each.severity().word()).orElse("") + "\">"
                + bar("bar", span, requireNonNullElse(item.notBefore(), span.from()), item.end())
                + bar("lost", span, item.end(), item.notAfter()) + bar("now", span, now, now) + "</div></td></tr>\n";
    }

    private static String bar(String kind, TimeSpan span, Instant from, Instant to) {
        double left = Math.max(0, Math.min(1, span.share(from)));
        double right = Math.max(left, Math.min(1, span.share(to)));
        return String.format(
                Locale.ROOT,
                "<i class=\"%s\" style=\"left:%.1f%%;width:%.1f%%\"></i>",
                kind,
                100 * left,
                100 * (right - left));
    }

    private static String day(Instant time) {
        return PlainText.time(time).substring(0, 10);
    }
}
