package dev.keyturn.report;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.activity.Activity;
import dev.keyturn.activity.CommandLines;
import dev.keyturn.activity.Evidence;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Release;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cert.inventory.export.Markup;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.store.Author;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Writes a report as one page, which needs no script and no other file, and prints well. */
record HtmlReport(Report report, PrintWriter out) {
    void write() {
        out.print("""
<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Keyturn rotation report</title><style>
""" + InputFiles.resource(HtmlReport.class, "report.css")
                + "</style></head><body>\n<h1>Rotation report</h1>\n");
        out.print(element(
                "p class=\"muted\"",
                (report.clusters().isEmpty() ? "" : "Covers " + String.join(", ", report.clusters()) + ". ")
                        + "Changes from "
                        + PlainText.time(report.since()) + " to " + PlainText.time(report.time())
                        + ". Written by Keyturn " + Release.version() + " for " + report.author()
                        + ", from that workstation's records."));
        summary();
        if (!report.unchecked().isEmpty()) {
            out.print("<h2>Not checked for this report</h2>"
                    + list(report.unchecked().stream().map(each -> each.source() + ": " + each.message())));
        }
        ages("Tokens", Set.of(Age.Kind.TOKEN));
        ages("Certificates and gossip keys", Set.of(Age.Kind.CERTIFICATE, Age.Kind.GOSSIP_KEY));
        table(
                "Schedules",
                List.of("Schedule", "Replaces", "When", "Last pass"),
                report.schedules().stream().map(this::row).toList());
        List<Evidence> procedures = procedures();
        out.print("<h2>Rotations, renewals and revocations</h2>\n"
                + (procedures.isEmpty() ? element("p class=\"muted\"", "None in this period.") : ""));
        procedures.forEach(this::change);
        table(
                "Other changes",
                List.of("When", "What", "Who", "Ticket"),
                report.changes().stream()
                        .filter(each -> each.outcome().isEmpty())
                        .flatMap(each -> each.entries().stream())
                        .map(HtmlReport::row)
                        .toList());
        out.print(element(
                        "p class=\"muted legend\"",
                        "Proven: Keyturn saw the holder use the new secret. Delivered: it was handed over, and its use is unknown. Confirmed: a person said so. Commands are shown without their arguments.")
                + "</body></html>\n");
    }

    private List<Evidence> procedures() {
        return report.changes().stream()
                .filter(each -> each.outcome().isPresent())
                .toList();
    }

    private void summary() {
        List<Evidence> single = procedures().stream()
                .filter(each -> !each.outcome().orElseThrow().kind().equals("batch"))
                .toList();
        out.print("<div class=\"tiles\">" + tile(report.ages().size(), "secrets", false)
                + tile(
                        report.ages().stream()
                                .filter(age -> age.verdict(report.time()) == Age.Verdict.OVERDUE)
                                .count(),
                        "overdue",
                        true)
                + tile(
                        single.stream()
                                .filter(each -> each.inForce().isPresent())
                                .count(),
                        "changes done",
                        false)
                + tile(single.stream().filter(each -> each.inForce().isEmpty()).count(), "unfinished or undone", true)
                + tile(
                        procedures().stream()
                                .mapToLong(each -> each.accepted().size())
                                .sum(),
                        "blockers accepted",
                        true) + "</div>\n");
    }

    private static String tile(long count, String words, boolean alarming) {
        return "<div" + (alarming && count > 0 ? " class=\"bad\"" : "") + ">" + element("b", Long.toString(count))
                + Markup.html(words) + "</div>";
    }

    private void ages(String title, Set<Age.Kind> kinds) {
        table(
                title,
                List.of("Name", "Age", "Policy", "Limit", "Verdict"),
                report.ages().stream()
                        .filter(age -> kinds.contains(age.kind()))
                        .map(age -> {
                            Age.Verdict verdict = age.verdict(report.time());
                            return "<td>" + Markup.html(age.name()) + "<br>"
                                    + element(
                                            "code",
                                            ((report.clusters().size() > 1 ? age.cluster() + " " : "") + age.id())
                                                    .strip())
                                    + "</td>"
                                    + element(
                                            "td class=\"tight\"",
                                            age.days(report.time())
                                                    .map(days -> PlainText.count(days, "day"))
                                                    .orElse("unknown"))
                                    + element("td", age.policy())
                                    + element(
                                            "td class=\"tight\"",
                                            age.limit() == null
                                                    ? ""
                                                    : PlainText.time(age.limit())
                                                            .substring(0, 10))
                                    + element(
                                            "td class=\"tight "
                                                    + (verdict == Age.Verdict.OVERDUE
                                                            ? "bad"
                                                            : verdict == Age.Verdict.WITHIN_POLICY ? "good" : "muted")
                                                    + "\"",
                                            verdict.word().replace('-', ' '));
                        })
                        .toList());
    }

    private String row(Schedule schedule) {
        Schedule.LastPass last = schedule.last();
        return element("td", schedule.name())
                + element("td", schedule.duty().subject() + " on " + schedule.cluster())
                + element("td", schedule.duty().pace())
                + element(
                        schedule.needsAttention() ? "td class=\"bad\"" : "td",
                        last == null
                                ? "none yet"
                                : PlainText.time(last.time()) + ": " + CommandLines.shortened(last.message()));
    }

    private static String row(Activity.Entry entry) {
        Author author = entry.author();
        return element("td class=\"tight\"", PlainText.time(entry.time()))
                + element("td", CommandLines.shortened(entry.message()))
                + element("td", author == null ? "not recorded" : author.inWords())
                + element("td", author == null ? "" : author.ticket());
    }

    /** A batch's members say who and when through their batch, so that hundreds stay readable. */
    private void change(Evidence change) {
        Evidence.Outcome last = change.outcome().orElseThrow();
        Evidence.Outcome first = requireNonNullElse(change.forward(), last);
        boolean member = last.batch() != null;
        out.print("<section" + (member ? " class=\"member\"" : "") + "><h3>" + Markup.html(last.title()) + " "
                + element("span class=\"" + (change.inForce().isPresent() ? "good" : "bad") + "\"", last.state()) + " "
                + element("code", change.id()) + "</h3><dl>");
        fact("What", member ? "" : noun(last.kind()) + " on " + last.cluster());
        fact("When", PlainText.time(change.started()) + " to " + PlainText.time(change.updated()));
        fact("Who", member ? "" : Report.whoMade(change));
        fact("Ticket", member ? "" : Report.ticketsOf(change).isEmpty() ? "none" : Report.ticketsOf(change));
        fact("Old", requireNonNullElse(first.oldAccessor(), first.replaced()));
        fact("New", requireNonNullElse(first.newAccessor(), first.replacement()));
        fact(
                "Trial",
                switch (requireNonNullElse(first.watched(), "")) {
                    case "full" -> "every agent was watched";
                    case "partial" -> "watched in part";
                    case "none" -> "nothing was watched";
                    default -> "";
                });
        out.print("</dl>");
        outcome("Holders", first);
        if (change.forward() != null && change.back() != null) {
            outcome("Holders at the rollback", change.back());
        }
        block("Blockers accepted", change.accepted().stream().map(each -> each.code() + ": " + each.message()));
        block(
                "Events",
                change.entries().stream()
                        .filter(entry -> !member || change.inForce().isEmpty())
                        .map(entry -> PlainText.time(entry.time()) + ": " + CommandLines.shortened(entry.message())
                                + (entry.author() == null
                                                || change.author()
                                                        .filter(entry.author()::equals)
                                                        .isPresent()
                                        ? ""
                                        : " (" + entry.author().inWords()
                                                + (entry.author().ticket().isEmpty()
                                                        ? ""
                                                        : ", " + entry.author().ticket())
                                                + ")")));
        out.print("</section>\n");
    }

    private void outcome(String title, Evidence.Outcome outcome) {
        if (!outcome.proofs().isEmpty()) {
            out.print("<table class=\"proofs\"><thead><tr>" + element("th", title)
                    + "<th>Result</th><th>Proof</th></tr></thead><tbody>");
            outcome.proofs()
                    .forEach(proof -> out.print("<tr>" + element("td", CommandLines.shortened(proof.holder()))
                            + element("td class=\"tight\"", proof.result().word())
                            + element("td", CommandLines.shortened(proof.detail())) + "</tr>\n"));
            out.print("</tbody></table>");
        }
        block(
                "Not checked",
                NotChecked.grouped(outcome.notChecked()).stream()
                        .map(each -> CommandLines.shortened(each.source()) + ": " + each.message()));
        block("Warnings", outcome.warnings().stream());
        block("Notes", outcome.remarks().stream());
    }

    private void fact(String label, String value) {
        if (!value.isEmpty()) {
            out.print(element("dt", label) + element("dd", value));
        }
    }

    private void block(String title, Stream<String> lines) {
        List<String> all = lines.toList();
        if (!all.isEmpty()) {
            out.print(element("h4", title) + list(all.stream()));
        }
    }

    private void table(String title, List<String> headings, List<String> rows) {
        if (!rows.isEmpty()) {
            out.print(element("h2", title) + "<table><thead><tr>"
                    + headings.stream().map(each -> element("th", each)).collect(joining()) + "</tr></thead><tbody>\n");
            rows.forEach(row -> out.print("<tr>" + row + "</tr>\n"));
            out.print("</tbody></table>\n");
        }
    }

    private static String list(Stream<String> lines) {
        return lines.map(line -> element("li", CommandLines.shortened(line))).collect(joining("", "<ul>", "</ul>\n"));
    }

    /** The tag may have attributes. */
    private static String element(String tag, String text) {
        return "<" + tag + ">" + Markup.html(text) + "</" + tag.split(" ", 2)[0] + ">";
    }

    private static String noun(String kind) {
        return switch (kind) {
            case "token" -> "a token's replacement";
            case "ca" -> "a change of the CA";
            case "gossip" -> "the gossip key's replacement";
            case "renewal" -> "a renewal of certificates";
            case "batch" -> "a batch";
            default -> "a token's " + kind;
        };
    }
}
