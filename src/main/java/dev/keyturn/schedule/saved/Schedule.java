package dev.keyturn.schedule.saved;

import dev.keyturn.base.Durations;
import dev.keyturn.base.Json;
import dev.keyturn.base.Worded;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A duty on one cluster, with what a person has seen of it and how its last pass went.
 *
 * @param approved when a person last looked at its holders
 * @param seen by accessor, the holders that were shown then; for certificates, the nodes
 * @param secrets what it replaces, as the last pass knew them
 * @param last null before its first pass
 */
public record Schedule(
        String name,
        String cluster,
        Duty duty,
        String ticket,
        Instant created,
        Instant approved,
        Map<String, Set<String>> seen,
        List<Tracked> secrets,
        @Nullable LastPass last) {
    public static final Table<Schedule> TABLE = new Table<>("schedules", Schedule.class);

    /**
     * One token, or else the certificates or the gossip key as a whole.
     *
     * @param id a token's accessor; otherwise the word of the duty's kind
     * @param obstacle why the last pass did not replace it although it was due; otherwise empty
     */
    public record Tracked(String id, String title, Instant born, String obstacle) {
        public Tracked(String id, String title, Instant born) {
            this(id, title, born, "");
        }

        public Tracked hinderedBy(String why) {
            return new Tracked(id, title, born, why);
        }
    }

    /** What came of a pass, the worst last. The words are a promise to scripts. */
    public enum Standing implements Worded {
        NOT_DUE,
        DONE,
        PLANNED,
        WAITING,
        POSTPONED,
        PAUSED,
        BLOCKED,
        FAILED;

        public boolean needsAttention() {
            return compareTo(PAUSED) >= 0;
        }
    }

    /**
     * The worst that one pass met.
     *
     * @param worked when a pass last ended without a failure
     * @param surveyed stands for the cluster's tokens and members when the schedule last looked which are its own; empty if it has not
     */
    public record LastPass(Instant time, Standing standing, String message, Instant worked, String surveyed) {}

    public static List<Schedule> all(Sections sections) {
        return sections.all(TABLE);
    }

    public static void removeCluster(Transaction draft, String cluster) {
        all(draft).stream()
                .filter(each -> each.cluster.equals(cluster))
                .forEach(each -> draft.remove(TABLE, each.name));
    }

    public Schedule with(List<Tracked> now, @Nullable LastPass pass) {
        return new Schedule(name, cluster, duty, ticket, created, approved, seen, now, pass);
    }

    public Schedule seeing(Map<String, Set<String>> places) {
        return new Schedule(name, cluster, duty, ticket, created, approved, places, secrets, last);
    }

    /** A secret that was old when the schedule was made is overdue only once the schedule has had its chance. */
    public Instant overdueAt(Tracked secret) {
        return duty.overdueAfter(dueAt(secret).isBefore(created) ? created : dueAt(secret));
    }

    public Instant dueAt(Tracked secret) {
        return secret.born.plus(duty.every());
    }

    /** Returns when the oldest of its secrets is due. */
    public Optional<Instant> due() {
        return secrets.stream().map(this::dueAt).min(Comparator.naturalOrder());
    }

    public boolean needsAttention() {
        return last != null && last.standing.needsAttention();
    }

    public Json json() {
        return new Json()
                .put("name", name)
                .put("cluster", cluster)
                .put("kind", duty.kind().word())
                .put(
                        "tokens",
                        duty.kind().isOfTokens()
                                ? secrets.stream().map(Tracked::id).toList()
                                : List.of())
                .put("agents", duty.agents().stream().map(NodePattern::text).toList())
                .put("every", Durations.format(duty.every()))
                .put("grace", duty.grace() == null ? null : duty.grace().toString())
                .put("trial", duty.trial() == null ? null : Durations.format(duty.trial()))
                .put("window", duty.hours().toString())
                .put("zone", duty.hours().zone().getId())
                .put("ticket", ticket.isEmpty() ? null : ticket)
                .put("due", due().orElse(null))
                .put("lastPass", last == null ? null : last.time)
                .put("state", last == null ? null : last.standing.word())
                .put("message", last == null ? null : last.message);
    }
}
