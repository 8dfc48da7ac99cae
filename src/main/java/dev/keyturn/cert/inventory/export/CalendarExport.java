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
import java.time.Instant;
import java.util.stream.Stream;

/** An inventory as iCalendar (RFC 5545): an event when each thing stops working. What renews itself is left out. */
final class CalendarExport {
    private static final int LONGEST_LINE = 75;

    private CalendarExport() {}

    static void write(Inventory inventory, PrintWriter out) {
        String stamp = time(inventory.time().orElse(Instant.EPOCH));
        lines(out, "BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Keyturn//Expiry//EN", "X-WR-CALNAME:Keyturn expiries");
        for (InventoryItem item : inventory.items()) {
            if (item.kind() == InventoryItem.Kind.AUTOMATIC
                    && !item.has(Finding.Severity.CRITICAL)
                    && item.limit().isEmpty()) {
                continue;
            }
            String summary = "SUMMARY:" + text(item.name() + " expires (" + PlainText.few(item.owners()) + ")");
            String description = Stream.of(
                            item.limit().stream()
                                    .map(link -> "It ends with '" + link.name() + "', before its own date."),
                            item.sightings().stream().limit(20).map(each -> "Seen at " + each),
                            Stream.of(item.id()))
                    .flatMap(each -> each)
                    .map(CalendarExport::text)
                    .collect(joining("\\n"));
            lines(
                    out,
                    "BEGIN:VEVENT",
                    "UID:" + text(item.id()) + "@keyturn",
                    "DTSTAMP:" + stamp,
                    "DTSTART:" + time(item.end()),
                    summary,
                    "DESCRIPTION:" + description,
                    "TRANSP:TRANSPARENT");
            if (item.kind() != InventoryItem.Kind.TOKEN) {
                Stream.of(ExpiryThresholds.WARNING, ExpiryThresholds.USUAL)
                        .forEach(before -> lines(
                                out,
                                "BEGIN:VALARM",
                                "ACTION:DISPLAY",
                                "DESCRIPTION:" + text(item.name() + " expires in " + Durations.roughly(before)),
                                "TRIGGER:-P" + before.toDays() + "D",
                                "END:VALARM"));
            }
            lines(out, "END:VEVENT");
        }
        if (!inventory.unchecked().isEmpty()) {
            lines(
                    out,
                    "BEGIN:VEVENT",
                    "UID:not-checked@keyturn",
                    "DTSTAMP:" + stamp,
                    "DTSTART:" + stamp,
                    "SUMMARY:"
                            + text("Not checked for expiry: "
                                    + PlainText.few(inventory.unchecked().stream()
                                            .map(NotChecked::source)
                                            .toList())),
                    "END:VEVENT");
        }
        lines(out, "END:VCALENDAR");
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
        return PlainText.time(time).replaceAll("[-:]", "");
    }
}
