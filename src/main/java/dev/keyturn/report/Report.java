package dev.keyturn.report;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.activity.CommandLines;
import dev.keyturn.activity.Evidence;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.procedure.Records;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.schedule.Jobs;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.store.Author;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The evidence for an auditor: how old each secret is, and every change in a period.
 *
 * @param changes oldest first, with the members of each batch after it
 */
public record Report(
        Instant time,
        Instant since,
        String author,
        List<String> clusters,
        List<Age> ages,
        List<Schedule> schedules,
        List<Evidence> changes,
        List<NotChecked> unchecked) {

    /** A null cluster stands for all, those that have been removed included. */
    public static Report gather(Jobs jobs, @Nullable String only, Instant since, Cancellation cancellation) {
        Predicate<@Nullable String> covered = cluster -> only == null || only.equals(cluster);
        List<Evidence> changes = changes(jobs).stream()
                .filter(each -> covered.test(each.cluster()))
                .toList();
        // A removed cluster still has its history; a mistyped one has none.
        if (only != null && changes.isEmpty()) {
            jobs.clusters().choose(only);
        }
        List<String> clusters = jobs.clusters().names().stream().filter(covered).toList();
        List<NotChecked> unchecked = new ArrayList<>();
        List<Age> ages = new ArrayList<>();
        for (SavedConsul consul : jobs.clusters().directory().consuls()) {
            if (covered.test(consul.name())) {
                ages.addAll(Age.ofTokens(jobs, consul.name(), unchecked));
                Age.ofGossipKey(jobs, consul.name()).ifPresent(ages::add);
            }
        }
        if (only == null || !clusters.isEmpty()) {
            Inventory inventory =
                    jobs.expiries().scan(only, null, ExpiryThresholds.USUAL, progress -> {}, cancellation);
            inventory.scans().forEach(scan -> ages.addAll(Age.ofCertificates(jobs, scan)));
            unchecked.addAll(inventory.unchecked());
        }
        Instant now = jobs.now();
        ages.sort(Comparator.comparing((Age age) -> age.verdict(now))
                .thenComparing(age -> requireNonNullElse(age.limit(), Instant.MAX)));
        return new Report(
                now,
                since,
                jobs.author().who(),
                clusters,
                ages,
                Schedule.all(jobs.preferences()).stream()
                        .filter(each -> covered.test(each.cluster()))
                        .toList(),
                inPeriod(changes, since),
                unchecked);
    }

    /** Returns the tickets that were given for it, each once. */
    static String ticketsOf(Evidence change) {
        return authorsOf(change)
                .map(Author::ticket)
                .filter(ticket -> !ticket.isEmpty())
                .distinct()
                .collect(joining(", "));
    }

    static String whoMade(Evidence change) {
        return change.author().map(Author::inWords).orElse("not recorded");
    }

    private static Stream<Author> authorsOf(Evidence change) {
        return change.entries().stream().flatMap(entry -> Stream.ofNullable(entry.author()));
    }

    /** A journal that still exists may be further than its evidence, or from before there was any. */
    private static List<Evidence> changes(Jobs jobs) {
        Map<String, Evidence> all = new LinkedHashMap<>();
        Evidence.all(jobs.preferences()).forEach(each -> all.put(each.id(), each));
        for (Status lead : jobs.procedures().all()) {
            for (Status status :
                    Stream.concat(Stream.of(lead), lead.members().stream()).toList()) {
                Evidence known = all.getOrDefault(status.id(), Evidence.empty(status.id()));
                if (!status.isFinished() || known.outcome().isEmpty()) {
                    all.put(
                            status.id(),
                            known.with(
                                    Records.outcomeOf(status), status.journal().reverse()));
                }
            }
        }
        return all.values().stream()
                .map(each -> {
                    List<String> holders = each.holders().toList();
                    return each.reworded(text -> CommandLines.shortened(text, holders));
                })
                .toList();
    }

    /** A batch is shown whole if any of it falls into the period. */
    private static List<Evidence> inPeriod(List<Evidence> changes, Instant since) {
        Function<Evidence, String> lead =
                each -> each.outcome().map(Evidence.Outcome::batch).orElse(each.id());
        Set<String> leads = changes.stream()
                .filter(each -> !each.updated().isBefore(since))
                .map(lead)
                .collect(toSet());
        return changes.stream()
                .filter(each -> leads.contains(lead.apply(each)))
                .sorted(Comparator.comparing(Evidence::started)
                        .thenComparing(each -> !lead.apply(each).equals(each.id())))
                .toList();
    }
}
