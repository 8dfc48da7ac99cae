package dev.keyturn.cert.inventory.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Durations;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Writes an inventory as iCalendar (RFC 5545), with an event when each thing stops working. What renews itself is left out. */
final class CalendarExport {
    private static final int LONGEST_LINE = 75;

    private CalendarExport() {}

    static void write(Inventory inventory, PrintWriter out) {
        Instant stamp = inventory.time().orElse(Instant.EPOCH);
        lines(out, "BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Keyturn//Expiry//EN", "X-WR-CALNAME:Keyturn expiries");
        for (InventoryItem item : inventory.items()) {
            if (item.kind() == InventoryItem.Kind.AUTOMATIC
                    && !item.has(Finding.Severity.CRITICAL)
                    && item.limit().isEmpty()) {
                continue;
            }

            List<String> about = new ArrayList<>();
            item.limit().ifPresent(link -> about.add("It ends with '" + link.name() + "', before its own date."));
            item.sightings().stream().limit(20).forEach(each -> about.add("Seen at " + each));
            about.add(item.id());
            String description = about.stream().map(CalendarExport::text).collect(joining("\\n"));
            beginEvent(
                    out, item.id(), stamp, item.end(), item.name() + " expires (" + PlainText.few(item.owners()) + ")");
            lines(out, "DESCRIPTION:" + description, "TRANSP:TRANSPARENT");
            if (item.kind() != InventoryItem.Kind.TOKEN) {
                alarm(out, item, ExpiryThresholds.WARNING);
                alarm(out, item, ExpiryThresholds.USUAL);
            }
            lines(out, "END:VEVENT");
        }
        if (!inventory.unchecked().isEmpty()) {
            List<String> sources =
                    inventory.unchecked().stream().map(NotChecked::source).toList();
            beginEvent(out, "not-checked", stamp, stamp, "Not checked for expiry: " + PlainText.few(sources));
            lines(out, "END:VEVENT");
        }
        lines(out, "END:VCALENDAR");
    }

    private static void beginEvent(PrintWriter out, String id, Instant stamp, Instant start, String summary) {
        lines(out, "BEGIN:VEVENT", "UID:" + text(id) + "@keyturn");
        lines(out, "DTSTAMP:" + time(stamp), "DTSTART:" + time(start), "SUMMARY:" + text(summary));
    }

    private static void alarm(PrintWriter out, InventoryItem item, Duration before) {
        String description = "DESCRIPTION:" + text(item.name() + " expires in " + Durations.roughly(before));
        lines(out, "BEGIN:VALARM", "ACTION:DISPLAY", description, "TRIGGER:-P" + before.toDays() + "D", "END:VALARM");
    }

    /** Folds by bytes, and never inside a character. */
    private static void lines(PrintWriter out, String... lines) {
        for (String line : lines) {
            int used = 0;
            for (int point : line.codePoints().toArray()) {
                String character = Character.toString(point);
                int size = character.getBytes(UTF_8).length;
                if (used + size > LONGEST_LINE) {
                    out.print("\r\n ");
                    used = 1;
                }
                out.print(character);
                used += size;
            }
            out.print("\r\n");
        }
    }

    private static String text(String value) {
        return PlainText.line(value).replaceAll("[\\\\;,]", "\\\\$0");
    }

    private static String time(Instant time) {
        return PlainText.rfc3339(time).replaceAll("[-:]", "");
    }
}
