package dev.keyturn.activity;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Result;
import dev.keyturn.store.Author;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of one change for an auditor. It holds no secret, and outlives both the journal and the activity log.
 *
 * @param id the procedure's, or a random one for a change that is no procedure
 * @param forward how the procedure stood when it last stopped; null for a change that is no procedure
 * @param back the same for its rollback; null if there was none
 */
public record Evidence(
        String id,
        List<Activity.Entry> entries,
        List<Accepted> accepted,
        @Nullable Outcome forward,
        @Nullable Outcome back) {
    public static final Duration KEPT_FOR = Duration.ofDays(400);

    /** So many are kept whatever their age, which also limits what a wrong clock can erase. */
    private static final int ALWAYS_KEPT = 10_000;

    private static final Table<Evidence> TABLE = new Table<>("evidence", Evidence.class);

    /** A blocker or a pause that somebody has overruled. */
    public record Accepted(String code, String message) {}

    /** One place that was changed, and how that was proven. */
    public record Proof(String holder, Result result, String detail) {}

    /**
     * Where a procedure stands.
     *
     * @param batch the ID of the one that it is part of, or null
     * @param replaced names a CA or a gossip key that is replaced, as {@code replacement} names the new one; empty for none
     * @param watched how much its trial saw, or null if it has none
     */
    public record Outcome(
            String kind,
            String title,
            String cluster,
            @Nullable String batch,
            Instant started,
            String state,
            boolean finished,
            @Nullable String oldAccessor,
            @Nullable String newAccessor,
            String replaced,
            String replacement,
            @Nullable String watched,
            List<Proof> proofs,
            List<NotChecked> notChecked,
            List<String> warnings,
            List<String> remarks) {
        private Outcome reworded(UnaryOperator<String> change) {
            return new Outcome(
                    kind,
                    title,
                    cluster,
                    batch,
                    started,
                    state,
                    finished,
                    oldAccessor,
                    newAccessor,
                    replaced,
                    replacement,
                    watched,
                    proofs.stream()
                            .map(each -> new Proof(change.apply(each.holder), each.result, change.apply(each.detail)))
                            .toList(),
                    notChecked.stream()
                            .map(each -> new NotChecked(change.apply(each.source()), change.apply(each.message())))
                            .toList(),
                    warnings.stream().map(change).toList(),
                    remarks.stream().map(change).toList());
        }
    }

    public static Evidence empty(String id) {
        return new Evidence(id, List.of(), List.of(), null, null);
    }

    public static List<Evidence> all(Sections sections) {
        return sections.all(TABLE);
    }

    public static Optional<Evidence> find(Sections sections, String id) {
        return sections.find(TABLE, id);
    }

    static void add(Transaction draft, Activity.Entry entry) {
        change(
                draft,
                entry.rotation() == null ? UUID.randomUUID().toString() : entry.rotation(),
                before -> new Evidence(
                        before.id,
                        Stream.concat(before.entries.stream(), Stream.of(entry)).toList(),
                        before.accepted,
                        before.forward,
                        before.back));
    }

    /** Keeps the entry in place of any other from that source on the same day, for changes that may come by the minute. */
    public static void keepLastOfDay(Transaction draft, String source, Activity.Entry entry) {
        String id = source + "-" + LocalDate.ofInstant(entry.time(), ZoneOffset.UTC);
        draft.put(TABLE, id, new Evidence(id, List.of(entry), List.of(), null, null));
    }

    public static void accept(Transaction draft, String id, List<Accepted> more) {
        if (!more.isEmpty()) {
            change(
                    draft,
                    id,
                    before -> new Evidence(
                            id,
                            before.entries,
                            Stream.concat(before.accepted.stream(), more.stream())
                                    .distinct()
                                    .toList(),
                            before.forward,
                            before.back));
        }
    }

    public static void change(Transaction draft, String id, UnaryOperator<Evidence> change) {
        draft.put(TABLE, id, change.apply(find(draft, id).orElseGet(() -> empty(id))));
    }

    /** Drops what is both old and beyond the number that is always kept. */
    public static void tidy(Transaction draft, Instant now) {
        int surplus = draft.size(TABLE) - ALWAYS_KEPT;
        if (surplus > 0) {
            all(draft).stream()
                    .limit(surplus)
                    .filter(each -> each.updated().plus(KEPT_FOR).isBefore(now))
                    .forEach(each -> draft.remove(TABLE, each.id));
        }
    }

    public Evidence with(Outcome outcome, boolean reverse) {
        return new Evidence(id, entries, accepted, reverse ? forward : outcome, reverse ? outcome : back);
    }

    /** Returns how it stands last. */
    public Optional<Outcome> outcome() {
        return Optional.ofNullable(back).or(() -> Optional.ofNullable(forward));
    }

    /** Returns the outcome of a procedure that has reached its end, and has not been turned back. */
    public Optional<Outcome> inForce() {
        return Optional.ofNullable(forward).filter(outcome -> outcome.finished && back == null);
    }

    public Instant started() {
        return outcome()
                .map(Outcome::started)
                .or(() -> entries.stream().findFirst().map(Activity.Entry::time))
                .orElse(Instant.EPOCH);
    }

    public Instant updated() {
        return entries.isEmpty() ? started() : entries.get(entries.size() - 1).time();
    }

    /** Returns who began it, unless that was before authors were recorded. */
    public Optional<Author> author() {
        return entries.stream().findFirst().map(Activity.Entry::author);
    }

    public @Nullable String cluster() {
        return outcome()
                .map(Outcome::cluster)
                .or(() -> entries.stream().findFirst().map(Activity.Entry::cluster))
                .orElse(null);
    }

    /** Returns the holders that it has served, either way. */
    public Stream<String> holders() {
        return Stream.of(forward, back)
                .flatMap(Stream::ofNullable)
                .flatMap(outcome -> outcome.proofs.stream())
                .map(Proof::holder);
    }

    /** Returns it with each message and each holder's name changed. */
    public Evidence reworded(UnaryOperator<String> change) {
        return new Evidence(
                id,
                entries.stream()
                        .map(each -> new Activity.Entry(
                                each.time(),
                                each.cluster(),
                                each.action(),
                                change.apply(each.message()),
                                each.rotation(),
                                each.author()))
                        .toList(),
                accepted.stream()
                        .map(each -> new Accepted(each.code, change.apply(each.message)))
                        .toList(),
                forward == null ? null : forward.reworded(change),
                back == null ? null : back.reworded(change));
    }
}
