package dev.keyturn.cert.inventory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.NotChecked;
import dev.keyturn.cert.inventory.export.ExportFormat;
import dev.keyturn.cert.inventory.view.TimeSpan;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Whatever a name holds, each format keeps its shape. */
class ExportTest {
    private static final Instant END = Instant.parse("2027-03-01T12:00:00Z");

    @Property(seed = "31")
    void jsonGivesTheNameBackInAscii(@ForAll("names") String name) {
        String json = export(ExportFormat.JSON, name);

        assertThat(Io.get(() -> RawConsul.JSON.readTree(json))
                        .at("/certificates/0/name")
                        .asText())
                .isEqualTo(name);
        assertThat(json).matches("[ -~\\n]*");
    }

    @Property(seed = "32")
    void csvKeepsItsColumnsAndHasNoFormula(@ForAll("names") String name) {
        List<String> rows = List.of(export(ExportFormat.CSV, name).split("\r\n", 0));

        assertThat(rows).hasSize(3).allSatisfy(row -> {
            List<String> cells = Pattern.compile("\\G(\"(?:[^\"]|\"\")*\"|[^\",]*),")
                    .matcher(row + ",")
                    .results()
                    .map(cell -> cell.group(1))
                    .toList();
            assertThat(cells).hasSize(13).noneMatch(cell -> cell.matches("\"?\\s*[=+@-].*"));
        });
    }

    @Property(seed = "33")
    void aCalendarFoldsItsLinesAndGainsNoProperty(@ForAll("names") String name) {
        String calendar = export(ExportFormat.ICS, name);

        assertThat(calendar.split("\r\n", 0))
                .allMatch(line -> line.getBytes(UTF_8).length <= 75 && !line.contains("\n"));
        assertThat(keys(calendar)).isEqualTo(keys(export(ExportFormat.ICS, "plain")));
        assertThat(calendar).contains("\r\nDTSTART:20270301T120000Z\r\n").endsWith("END:VCALENDAR\r\n");
    }

    @Property(seed = "34")
    void everyMetricLineIsASampleOrAComment(@ForAll("names") String name) {
        String label = "\\w+=\"(?:[^\"\\\\]|\\\\[\"\\\\])*+\"";

        assertThat(export(ExportFormat.PROMETHEUS, name).lines().filter(line -> !line.startsWith("# ")))
                .hasSize(5)
                .allMatch(line -> line.matches("keyturn_\\w+(\\{" + label + "(," + label + ")*})? \\d+"))
                .anyMatch(line -> line.startsWith("keyturn_effective") && line.endsWith(" " + END.getEpochSecond()));
    }

    @Property(seed = "35")
    void aPageGainsNoTag(@ForAll("names") String name) {
        assertThat(export(ExportFormat.HTML, name).replaceAll("[^<>\"]", ""))
                .isEqualTo(export(ExportFormat.HTML, "plain").replaceAll("[^<>\"]", ""));
    }

    @Property(seed = "36")
    void anAxisHasRoundTicksInsideItsSpanAtAnyZoom(
            @ForAll @IntRange(min = -40, max = 40) int steps, @ForAll @IntRange(min = -9, max = 9) int moves) {
        TimeSpan span = TimeSpan.ahead(END, Duration.ofDays(365))
                .zoomed(Math.pow(1.3, steps), 0.4)
                .moved(moves / 3.0);

        List<Instant> ticks = span.ticks(8, ZoneId.of("Asia/Kolkata")).stream()
                .map(TimeSpan.Tick::time)
                .toList();

        assertThat(span.length()).isBetween(TimeSpan.SHORTEST, TimeSpan.LONGEST);
        assertThat(ticks)
                .hasSizeBetween(2, 9)
                .isSorted()
                .allMatch(tick -> span.share(tick) >= 0
                        && span.share(tick) <= 1
                        && tick.atZone(ZoneId.of("Asia/Kolkata")).getMinute() == 0);
    }

    @Provide
    Arbitrary<String> names() {
        return Arbitraries.of(
                        "=",
                        "+",
                        "-",
                        "@",
                        " ",
                        "\t",
                        "\"",
                        ",",
                        ";",
                        "\\",
                        "\r\n",
                        "\n",
                        "END:VEVENT",
                        "<script>",
                        "&",
                        "\u001b[2J",
                        "\u202e",
                        "\u2028",
                        "é",
                        "\ud83d\udd11",
                        "long".repeat(12))
                .list()
                .ofMaxSize(8)
                .map(parts -> String.join("", parts));
    }

    private static List<String> keys(String calendar) {
        return calendar.replace("\r\n ", "")
                .lines()
                .map(line -> line.replaceFirst(":.*", ""))
                .toList();
    }

    private static String export(ExportFormat format, String name) {
        InventoryItem item = new InventoryItem(
                "id",
                InventoryItem.Kind.REPORTED,
                name,
                name,
                name,
                null,
                END,
                "",
                null,
                List.of(new Sighting("lab", name, Sighting.How.SERVED, name)),
                List.of(new Finding(Finding.Code.EXPIRING, Finding.Severity.WARNING, name, name)));
        StringWriter text = new StringWriter();
        format.write(
                Inventory.of(List.of(new ScanResult(
                        "lab",
                        END.minusSeconds(999),
                        List.of(item),
                        List.of(),
                        List.of(),
                        List.of(new NotChecked(name, name)),
                        List.of(name)))),
                new PrintWriter(text));
        return text.toString();
    }
}
