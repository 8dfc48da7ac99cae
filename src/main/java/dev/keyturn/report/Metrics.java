package dev.keyturn.report;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.inventory.export.Markup;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.notify.Outbox;
import dev.keyturn.procedure.model.State;
import dev.keyturn.schedule.Jobs;
import dev.keyturn.schedule.Schedules;
import dev.keyturn.schedule.saved.Schedule;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The tokens' ages and the schedules' health, for Prometheus.
 *
 * @param unread by cluster, how many parts of its list of tokens could not be read
 */
public record Metrics(
        Instant time,
        List<Age> tokens,
        Map<String, Integer> unread,
        List<Schedule> schedules,
        long paused,
        int damage,
        int unsent) {
    public static Metrics gather(Jobs jobs) {
        List<Age> tokens = new ArrayList<>();
        Map<String, Integer> unread = new TreeMap<>();
        for (SavedConsul cluster : jobs.clusters().directory().consuls()) {
            List<NotChecked> unchecked = new ArrayList<>();
            // A login's token lives for minutes, and each would be a series of its own.
            Age.ofTokens(jobs, cluster.name(), unchecked).stream()
                    .filter(age -> age.limit() != null)
                    .forEach(tokens::add);
            unread.put(cluster.name(), unchecked.size());
        }
        long paused = jobs.procedures().unfinished().stream()
                .filter(each -> each.state() != State.WAITING
                        && !jobs.procedures().isDriven(each)
                        && (each.pause() == null || each.pause().code() != ErrorCode.OUTSIDE_HOURS))
                .count();
        Schedules schedules = new Schedules(jobs);
        return new Metrics(
                jobs.now(),
                tokens,
                unread,
                schedules.all(),
                paused,
                schedules.damage().size(),
                Outbox.unsent(jobs.preferences()).size());
    }

    /** A new file is readable by all, since node_exporter runs as a user of its own. */
    public void save(Path file) {
        boolean fresh = !Files.exists(file);
        OutputFolder.save(file, this::write);
        if (fresh) {
            boolean unused = file.toFile().setReadable(true, false);
        }
    }

    public void write(PrintWriter out) {
        Markup.gauge(
                out,
                "keyturn_token_age_seconds",
                "How old a token's secret is.",
                tokens.stream()
                        .flatMap(age -> Stream.ofNullable(age.born())
                                .map(born -> labels(age)
                                        + Duration.between(born, time).toSeconds())));
        Markup.gauge(
                out,
                "keyturn_token_overdue_timestamp_seconds",
                "When a token is overdue, by its maximum age or its schedule.",
                tokens.stream()
                        .map(age -> labels(age) + requireNonNull(age.limit()).getEpochSecond()));
        Markup.gauge(
                out,
                "keyturn_tokens_not_checked",
                "How many parts of a cluster's list of tokens could not be read.",
                unread.entrySet().stream()
                        .map(each -> "{cluster=" + Markup.labelValue(each.getKey()) + "} " + each.getValue()));
        Markup.gauge(
                out,
                "keyturn_schedule_healthy",
                "Whether a schedule's last pass met no blocker, pause or failure.",
                schedules.stream().map(each -> labels(each) + (each.needsAttention() ? 0 : 1)));
        Markup.gauge(
                out,
                "keyturn_schedule_due_timestamp_seconds",
                "When the oldest of a schedule's secrets is due.",
                schedules.stream()
                        .flatMap(each -> each.due().stream().map(due -> labels(each) + due.getEpochSecond())));
        Markup.gauge(
                out,
                "keyturn_schedule_last_pass_timestamp_seconds",
                "When a schedule last had a pass or, before its first, was saved.",
                schedules.stream()
                        .map(each -> labels(each)
                                + (each.last() == null
                                                ? each.approved()
                                                : each.last().time())
                                        .getEpochSecond()));
        Markup.gauge(
                out, "keyturn_rotations_paused", "How many procedures wait for a person.", Stream.of(" " + paused));
        Markup.gauge(
                out,
                "keyturn_rotation_damage",
                "How many findings there are after rotations that can still be undone.",
                Stream.of(" " + damage));
        Markup.gauge(
                out,
                "keyturn_notifications_unsent",
                "How many notifications no channel has taken yet.",
                Stream.of(" " + unsent));
        out.flush();
    }

    private static String labels(Age token) {
        return "{cluster=" + Markup.labelValue(token.cluster()) + ",accessor=" + Markup.labelValue(token.id())
                + ",description=" + Markup.labelValue(token.name()) + "} ";
    }

    private static String labels(Schedule schedule) {
        return "{cluster=" + Markup.labelValue(schedule.cluster()) + ",schedule=" + Markup.labelValue(schedule.name())
                + "} ";
    }
}
