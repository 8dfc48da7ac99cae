package dev.keyturn.report;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.activity.Activity;
import dev.keyturn.activity.CommandLines;
import dev.keyturn.activity.Evidence;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.export.Markup;
import dev.keyturn.store.Author;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a report as one table: a row for each secret and each change, and under a change one for each of its parts. */
final class CsvReport {
    private static final List<String> COLUMNS = List.of(
            "record",
            "cluster",
            "id",
            "time",
            "kind",
            "description",
            "who",
            "ticket",
            "oldAccessor",
            "newAccessor",
            "result",
            "detail",
            "ageDays",
            "policy",
            "limit");

    private CsvReport() {}

    static void write(Report report, PrintWriter out) {
        Markup.csvRow(out, COLUMNS.toArray(String[]::new));
        for (Age age : report.ages()) {
            Markup.csvRow(
                    out,
                    age.kind().word(),
                    age.cluster(),
                    age.id(),
                    time(age.born()),
                    "",
                    age.name(),
                    "",
                    "",
                    "",
                    "",
                    age.verdict(report.time()).word(),
                    "",
                    age.days(report.time()).map(Object::toString).orElse(""),
                    age.policy(),
                    time(age.limit()));
        }
        report.changes().forEach(change -> write(change, out));
        report.unchecked()
                .forEach(each ->
                        row(out, "not-checked", "", "", "", "", each.source(), "", "", "", "", "", each.message()));
    }

    private static void write(Evidence change, PrintWriter out) {
        String cluster = requireNonNullElse(change.cluster(), "");
        String id = change.outcome().isPresent() ? change.id() : "";
        BiConsumer<String, List<String>> part = (record, words) ->
                row(out, record, cluster, id, "", "", words.get(0), "", "", "", "", words.get(1), words.get(2));
        for (Evidence.Outcome outcome : Stream.of(change.forward(), change.back())
                .filter(Objects::nonNull)
                .toList()) {
            boolean back = outcome.equals(change.back());
            row(
                    out,
                    back ? "rollback" : "change",
                    cluster,
                    id,
                    time(back ? change.updated() : outcome.started()),
                    outcome.kind(),
                    outcome.title(),
                    Report.whoMade(change),
                    Report.ticketsOf(change),
                    requireNonNullElse(outcome.oldAccessor(), outcome.replaced()),
                    requireNonNullElse(outcome.newAccessor(), outcome.replacement()),
                    outcome.state(),
                    outcome.batch() == null ? "" : "part of " + outcome.batch());
            outcome.proofs()
                    .forEach(proof -> part.accept(
                            "holder", List.of(proof.holder(), proof.result().word(), proof.detail())));
            outcome.notChecked()
                    .forEach(each -> part.accept("not-checked", List.of(each.source(), "", each.message())));
            outcome.warnings().forEach(each -> part.accept("warning", List.of("", "", each)));
            outcome.remarks().forEach(each -> part.accept("note", List.of("", "", each)));
        }
        change.accepted().forEach(each -> part.accept("accepted", List.of("", each.code(), each.message())));
        for (Activity.Entry entry : change.entries()) {
            Author author = entry.author();
            row(
                    out,
                    id.isEmpty() ? "change" : "event",
                    cluster,
                    id,
                    time(entry.time()),
                    entry.action(),
                    entry.message(),
                    author == null ? "" : author.inWords(),
                    author == null ? "" : author.ticket());
        }
    }

    private static void row(PrintWriter out, String... first) {
        Markup.csvRow(
                out,
                Stream.concat(Stream.of(first).map(CommandLines::shortened), Stream.generate(() -> ""))
                        .limit(COLUMNS.size())
                        .toArray(String[]::new));
    }

    private static String time(@Nullable Instant time) {
        return time == null ? "" : PlainText.rfc3339(time);
    }
}
