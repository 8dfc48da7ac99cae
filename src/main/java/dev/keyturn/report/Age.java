package dev.keyturn.report;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Worded;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.schedule.History;
import dev.keyturn.schedule.Jobs;
import dev.keyturn.schedule.saved.Duty;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.token.audit.TokenAudit;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How old one secret is, against its policy.
 *
 * @param id a token's accessor, a certificate's fingerprint, or empty for the gossip key
 * @param born null where it is not known
 * @param limit when it is overdue, or has expired; null if no policy applies
 */
public record Age(
        Kind kind,
        String cluster,
        String id,
        String name,
        @Nullable Instant born,
        String policy,
        @Nullable Instant limit) {
    /** The words are a promise to scripts. */
    public enum Kind implements Worded {
        TOKEN,
        CERTIFICATE,
        GOSSIP_KEY
    }

    /** The words are a promise to scripts. */
    public enum Verdict implements Worded {
        OVERDUE,
        WITHIN_POLICY,
        NO_POLICY
    }

    public Verdict verdict(Instant now) {
        return limit == null ? Verdict.NO_POLICY : limit.isAfter(now) ? Verdict.WITHIN_POLICY : Verdict.OVERDUE;
    }

    Optional<Long> days(Instant now) {
        return Optional.ofNullable(born)
                .map(time -> Math.max(0, Duration.between(time, now).toDays()));
    }

    /** Asks the cluster. Where a token has both a maximum age and a schedule, the stricter counts. */
    static List<Age> ofTokens(Jobs jobs, String cluster, List<NotChecked> unchecked) {
        TokenList list;
        try {
            list = jobs.tokens().list(cluster);
        } catch (KeyturnException e) {
            unchecked.add(new NotChecked(cluster, "its tokens could not be listed: " + e.getMessage()));
            return List.of();
        }
        unchecked.addAll(list.unchecked());
        History history = new History(jobs.preferences(), cluster, jobs.now());
        Map<String, Schedule> scheduled = new HashMap<>();
        schedulesOf(jobs, cluster)
                .forEach(schedule -> schedule.secrets()
                        .forEach(secret -> scheduled.put(history.follow(secret).id(), schedule)));
        return list.all().stream()
                .filter(token -> !token.is(TokenMark.ANONYMOUS) && !token.is(TokenMark.RETIRED))
                .map(token -> {
                    Instant born = history.birthOf(token);
                    Age bare = new Age(
                            Kind.TOKEN,
                            cluster,
                            token.accessor(),
                            token.token().title(),
                            token.created().isPresent() ? born : null,
                            "whoever issued it replaces it",
                            null);
                    Schedule schedule = scheduled.get(token.accessor());
                    Age aged = TokenAudit.isOurs(token) && (schedule == null || token.maxAge() != null)
                            ? bare.under(
                                    "at most " + Durations.format(TokenAudit.maxAgeOf(token))
                                            + (token.maxAge() == null ? " (default)" : ""),
                                    born.plus(TokenAudit.maxAgeOf(token)))
                            : bare;
                    return schedule == null ? aged : aged.under(schedule, born);
                })
                .toList();
    }

    static List<Age> ofCertificates(Jobs jobs, ScanResult scan) {
        Optional<Schedule> schedule = schedulesOf(jobs, scan.scope())
                .filter(each -> each.duty().kind() == Duty.Kind.CERTIFICATES)
                .findFirst();
        return scan.items().stream()
                .filter(item -> item.kind().isCertificate() && item.kind() != InventoryItem.Kind.AUTOMATIC)
                .map(item -> {
                    Age age = new Age(
                            Kind.CERTIFICATE,
                            scan.scope(),
                            item.hasCertificate() ? item.id() : "",
                            item.name() + " (" + PlainText.few(item.owners()) + ")",
                            item.notBefore(),
                            "before it expires",
                            item.end());
                    boolean served = item.kind() == InventoryItem.Kind.CERTIFICATE
                            && item.sightings().stream()
                                    .anyMatch(each -> !each.node().isEmpty() && each.how() == Sighting.How.SERVED);
                    return served && item.notBefore() != null && schedule.isPresent()
                            ? age.under(schedule.get(), item.notBefore())
                            : age;
                })
                .toList();
    }

    /** Only a key that Keyturn has made, or is to replace, has a line. */
    static Optional<Age> ofGossipKey(Jobs jobs, String cluster) {
        Instant born = new History(jobs.preferences(), cluster, jobs.now())
                .lastDone(Duty.Kind.GOSSIP.word(), any -> true)
                .orElse(null);
        Age age = new Age(Kind.GOSSIP_KEY, cluster, "", "The gossip key", born, "none", null);
        return schedulesOf(jobs, cluster)
                .filter(each -> each.duty().kind() == Duty.Kind.GOSSIP)
                .findFirst()
                .map(schedule -> age.under(
                        schedule,
                        requireNonNullElse(
                                born, schedule.created().minus(schedule.duty().every()))))
                .or(() -> Optional.ofNullable(born).map(any -> age));
    }

    private Age under(Schedule schedule, Instant since) {
        return under(
                "every " + Durations.format(schedule.duty().every()) + ", by '" + schedule.name() + "'",
                schedule.duty().overdueAfter(since.plus(schedule.duty().every())));
    }

    private Age under(String rule, Instant end) {
        return limit != null && !end.isBefore(limit) ? this : new Age(kind, cluster, id, name, born, rule, end);
    }

    private static Stream<Schedule> schedulesOf(Jobs jobs, String cluster) {
        return Schedule.all(jobs.preferences()).stream()
                .filter(each -> each.cluster().equals(cluster));
    }
}
