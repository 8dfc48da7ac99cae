package dev.keyturn.cert.inventory.export;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import java.io.PrintWriter;
import java.util.stream.Stream;

/** Writes text from a cluster or a certificate so that it stays text in a page, a spreadsheet or a metric. */
public final class Markup {
    private Markup() {}

    public static String html(String value) {
        return PlainText.line(value)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }

    /** Writes one row as RFC 4180 has it. */
    public static void csvRow(PrintWriter out, String... cells) {
        out.print(Stream.of(cells).map(Markup::cell).collect(joining(",", "", "\r\n")));
    }

    /** Writes a gauge in Prometheus's text format. Each sample is its labels, a space and its value. */
    public static void gauge(PrintWriter out, String name, String help, Stream<String> samples) {
        out.print("# HELP " + name + " " + help + "\n# TYPE " + name + " gauge\n");
        samples.forEach(sample -> out.print(name + sample + "\n"));
    }

    public static String labelValue(String value) {
        return '"' + PlainText.line(value).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    /** A spreadsheet takes a cell that starts with one of these for a formula, and may split at a semicolon. */
    private static String cell(String value) {
        String line = PlainText.line(value);
        String text = line.matches("\\s*[=+@-].*") ? "'" + line : line;
        return text.matches(".*[\",;].*") ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }
}
