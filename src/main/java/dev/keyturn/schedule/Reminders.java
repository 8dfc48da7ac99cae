package dev.keyturn.schedule;

import dev.keyturn.app.certificates.DueExpiry;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.notify.Channel;
import dev.keyturn.notify.Notification;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.token.inventory.ListedToken;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Tells of the tokens that are past their maximum age, and of what is about to expire. It asks nothing while nobody could be told. */
record Reminders(Jobs jobs, Cancellation cancellation) {
    private static final Duration BETWEEN_SCANS = Duration.ofHours(6);

    void ofTokens(String cluster) {
        if (isUnheard()) {
            return;
        }
        Instant now = jobs.now();
        Map<String, Schedule> scheduled = new HashMap<>();
        Schedule.all(jobs.preferences()).stream()
                .filter(each -> each.cluster().equals(cluster))
                .forEach(schedule -> schedule.secrets().forEach(secret -> scheduled.put(secret.id(), schedule)));
        Function<ListedToken, String> reason = token -> jobs.rotations()
                .records()
                .unfinishedInvolving(token.accessor())
                .map(rotation -> "rotation " + rotation.leadId() + " is "
                        + rotation.state().word())
                .or(() -> Optional.ofNullable(scheduled.get(token.accessor()))
                        .map(schedule -> "the schedule '" + schedule.name() + "' acts "
                                + schedule.duty().pace()
                                + (schedule.last() == null
                                        ? ""
                                        : ", and " + schedule.last().message())))
                .orElse("no schedule covers that");
        jobs.tokens().list(cluster).all().stream()
                .filter(token -> token.isOverdue(now))
                .collect(Collectors.groupingBy(reason, TreeMap::new, Collectors.toList()))
                .forEach((why, late) -> jobs.tellOnce(
                        late,
                        token -> "overdue " + cluster + " " + token.accessor(),
                        news -> Notification.of(
                                        Notification.Event.OVERDUE,
                                        "On " + cluster + ", past the maximum age: "
                                                + PlainText.few(
                                                        news,
                                                        token -> "'"
                                                                + PlainText.shorten(
                                                                        token.token()
                                                                                .title(),
                                                                        60) + "'")
                                                + ", because " + why + ".",
                                        cluster,
                                        now)
                                .about(news.stream().map(ListedToken::accessor).toList())));
    }

    /** Each end is told of when it becomes a warning, when it becomes critical, and when it has passed. */
    void ofExpiry() {
        if (isUnheard()) {
            return;
        }
        Instant now = jobs.now();
        Inventory last = jobs.expiries().last();
        boolean fresh = last.time()
                        .filter(time -> Duration.between(time, now).abs().compareTo(BETWEEN_SCANS) < 0)
                        .isPresent()
                && last.scans().stream()
                        .map(ScanResult::scope)
                        .toList()
                        .containsAll(jobs.clusters().names());
        for (ScanResult scan : (fresh
                        ? last
                        : jobs.expiries().scan(null, null, ExpiryThresholds.USUAL, progress -> {}, cancellation))
                .scans()) {
            Map<DueExpiry, InventoryItem> due = DueExpiry.in(Inventory.of(List.of(scan)));
            String cluster = scan.scope().isEmpty() ? null : scan.scope();
            jobs.tellOnce(
                    due.entrySet(),
                    each -> "expiry " + each.getKey(),
                    news -> Notification.of(
                            Notification.Event.EXPIRING,
                            (cluster == null ? "Among the watched certificates, " : "On " + cluster + ", ")
                                    + PlainText.few(news, each -> inWords(each.getValue(), now))
                                    + ". To see all: keyturn cert scan",
                            cluster,
                            now));
        }
    }

    private static String inWords(InventoryItem item, Instant now) {
        return "'" + PlainText.shorten(item.name(), 60) + "' (" + PlainText.few(item.owners()) + ") "
                + (item.end().isAfter(now) ? "expires" : "expired") + " at " + PlainText.time(item.end());
    }

    private boolean isUnheard() {
        return jobs.preferences().all(Channel.TABLE).isEmpty();
    }
}
