package dev.keyturn.report;

import dev.keyturn.activity.CommandLines;
import dev.keyturn.activity.Evidence;
import dev.keyturn.base.Json;
import dev.keyturn.store.Author;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Writes a report for scripts. */
final class JsonReport {
    private JsonReport() {}

    static Json of(Report report) {
        Function<Age.Kind, List<Json>> ages = kind -> report.ages().stream()
                .filter(age -> age.kind() == kind)
                .map(age -> of(age, report.time()))
                .toList();
        return new Json()
                .put("time", report.time())
                .put("since", report.since())
                .put("who", report.author())
                .put("tokens", ages.apply(Age.Kind.TOKEN))
                .put("certificates", ages.apply(Age.Kind.CERTIFICATE))
                .put("gossipKeys", ages.apply(Age.Kind.GOSSIP_KEY))
                .put(
                        "schedules",
                        report.schedules().stream()
                                .map(schedule -> schedule.json()
                                        .put(
                                                "message",
                                                schedule.last() == null
                                                        ? null
                                                        : CommandLines.shortened(
                                                                schedule.last().message())))
                                .toList())
                .put("changes", report.changes().stream().map(JsonReport::of).toList())
                .errors(report.unchecked());
    }

    private static Json of(Age age, Instant now) {
        Json json = new Json().put("cluster", age.cluster().isEmpty() ? null : age.cluster());
        if (age.kind() != Age.Kind.GOSSIP_KEY) {
            json.put(age.kind() == Age.Kind.TOKEN ? "accessor" : "sha256", age.id());
        }
        return json.put("description", age.name())
                .put("created", age.born())
                .put("ageDays", age.days(now).orElse(null))
                .put("policy", age.policy())
                .put("limit", age.limit())
                .put("verdict", age.verdict(now).word());
    }

    private static Json of(Evidence change) {
        Optional<Author> author = change.author();
        Json json = new Json()
                .put("id", change.forward() == null && change.back() == null ? null : change.id())
                .put("cluster", change.cluster())
                .put("started", change.started())
                .put("updated", change.updated())
                .put("who", author.map(Author::who).orElse(null))
                .put(
                        "schedule",
                        author.map(Author::schedule)
                                .filter(name -> !name.isEmpty())
                                .orElse(null))
                .put("ticket", Report.ticketsOf(change).isEmpty() ? null : Report.ticketsOf(change));
        Optional.ofNullable(change.forward())
                .or(change::outcome)
                .ifPresentOrElse(
                        outcome -> describe(
                                        json.put("kind", outcome.kind())
                                                .put("description", outcome.title())
                                                .put("batch", outcome.batch())
                                                .put("oldAccessor", outcome.oldAccessor())
                                                .put("newAccessor", outcome.newAccessor())
                                                .put("old", outcome.replaced().isEmpty() ? null : outcome.replaced())
                                                .put(
                                                        "new",
                                                        outcome.replacement().isEmpty() ? null : outcome.replacement()),
                                        outcome)
                                .put("state", change.outcome().orElseThrow().state()),
                        () -> json.put("kind", change.entries().get(0).action())
                                .put(
                                        "description",
                                        CommandLines.shortened(
                                                change.entries().get(0).message())));
        return json.put("rollback", change.back() == null ? null : describe(new Json(), change.back()))
                .put(
                        "accepted",
                        change.accepted().stream()
                                .map(each -> new Json()
                                        .put("code", each.code())
                                        .put("message", CommandLines.shortened(each.message())))
                                .toList())
                .put(
                        "events",
                        change.entries().stream()
                                .map(entry -> entry.json().put("message", CommandLines.shortened(entry.message())))
                                .toList());
    }

    private static Json describe(Json json, Evidence.Outcome outcome) {
        return json.put("state", outcome.state())
                .put("watched", outcome.watched())
                .put(
                        "holders",
                        outcome.proofs().stream()
                                .map(proof -> new Json()
                                        .put("holder", CommandLines.shortened(proof.holder()))
                                        .put("result", proof.result().word())
                                        .put("detail", CommandLines.shortened(proof.detail())))
                                .toList())
                .put(
                        "warnings",
                        outcome.warnings().stream().map(CommandLines::shortened).toList())
                .put(
                        "notes",
                        outcome.remarks().stream().map(CommandLines::shortened).toList())
                .put(
                        "notChecked",
                        outcome.notChecked().stream()
                                .map(each -> new Json()
                                        .put("source", CommandLines.shortened(each.source()))
                                        .put("message", CommandLines.shortened(each.message())))
                                .toList());
    }
}
