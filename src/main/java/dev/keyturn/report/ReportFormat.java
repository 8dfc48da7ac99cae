package dev.keyturn.report;

import dev.keyturn.base.Worded;
import java.io.PrintWriter;

/** The forms in which a report is written. */
public enum ReportFormat implements Worded {
    HTML,
    CSV,
    JSON;

    public void write(Report report, PrintWriter out) {
        switch (this) {
            case HTML -> new HtmlReport(report, out).write();
            case CSV -> CsvReport.write(report, out);
            case JSON -> JsonReport.of(report).printTo(out::println);
        }
        out.flush();
    }
}
