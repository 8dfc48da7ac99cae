package dev.keyturn.activity;

import dev.keyturn.base.Json;
import dev.keyturn.store.Author;
import dev.keyturn.store.Section;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The log of what this workstation did. */
public final class Activity {
    public static final int KEPT = 10_000;
    /** Nodes cause these by themselves, so they have a share of the log, and cannot push what people did out of it. */
    public static final String RENEWED_BY_NODE = "certificate-renewed";

    public static final int RENEWALS_KEPT = 1_000;

    private static final Table<Entry> ENTRIES = new Table<>("activity", Entry.class);
    /** Renewals by nodes are numbered, so that the one to drop is found without a search. */
    private static final Section<Long> LAST_RENEWAL = new Section<>("activity-renewals", Long.class, 0L);

    /** An entry tells of one thing that was done. It holds no secret. */
    public record Entry(
            Instant time,
            @Nullable String cluster,
            String action,
            String message,
            @Nullable String rotation,
            @Nullable Author author) {
        /** Its author is whoever has opened the preferences. */
        public Entry(Instant time, @Nullable String cluster, String action, String message, @Nullable String rotation) {
            this(time, cluster, action, message, rotation, null);
        }

        public Json json() {
            return new Json()
                    .put("time", time)
                    .put("cluster", cluster)
                    .put("action", action)
                    .put("message", message)
                    .put("rotation", rotation)
                    .put("who", author == null ? null : author.who())
                    .put("ticket", author == null || author.ticket().isEmpty() ? null : author.ticket())
                    .put("schedule", author == null || author.schedule().isEmpty() ? null : author.schedule());
        }
    }

    private Activity() {}

    /** Adds to the log in the same write as the change it tells of. */
    public static void add(Transaction draft, Entry given) {
        Entry entry = given.author != null
                ? given
                : new Entry(given.time, given.cluster, given.action, given.message, given.rotation, draft.author());
        if (entry.action.equals(RENEWED_BY_NODE)) {
            draft.change(LAST_RENEWAL, last -> last + 1);
            long number = draft.get(LAST_RENEWAL);
            draft.remove(ENTRIES, "renewal-" + (number - RENEWALS_KEPT));
            draft.put(ENTRIES, "renewal-" + number, entry);
        } else {
            draft.put(ENTRIES, UUID.randomUUID().toString(), entry);
            Evidence.add(draft, entry);
        }
        draft.keepNewest(ENTRIES, KEPT);
    }

    public static List<Entry> newestFirst(Sections sections) {
        List<Entry> entries = new ArrayList<>(sections.all(ENTRIES));
        Collections.reverse(entries);
        return entries;
    }
}
