package dev.keyturn.procedure;

import dev.keyturn.preferences.Draft;
import dev.keyturn.preferences.Section;
import dev.keyturn.preferences.Sections;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What this workstation did, oldest first. */
public record Activity(List<Entry> entries) {
    public static final int KEPT = 10_000;
    /** Nodes cause these by themselves, so they have a share of the log, and cannot push what people did out of it. */
    public static final String RENEWED_BY_NODE = "certificate-renewed";

    public static final int RENEWALS_KEPT = 1_000;

    private static final Section<Activity> SECTION = new Section<>("activity", Activity.class, new Activity(List.of()));

    /** One thing done. It holds no secret. */
    public record Entry(
            Instant time,
            @Nullable String cluster,
            String action,
            String message,
            @Nullable String rotation) {}

    /** Adds to the log in the same write as the change it tells of. */
    public static void add(Draft draft, Entry entry) {
        draft.change(SECTION, activity -> {
            List<Entry> entries = new ArrayList<>(activity.entries);
            if (entry.action.equals(RENEWED_BY_NODE)) {
                List<Entry> renewals = entries.stream()
                        .filter(each -> each.action.equals(RENEWED_BY_NODE))
                        .toList();
                if (renewals.size() >= RENEWALS_KEPT) {
                    entries.remove(renewals.get(0));
                }
            }
            entries.add(entry);
            return new Activity(List.copyOf(entries.subList(Math.max(0, entries.size() - KEPT), entries.size())));
        });
    }

    public static List<Entry> newestFirst(Sections sections) {
        List<Entry> entries = new ArrayList<>(sections.get(SECTION).entries);
        Collections.reverse(entries);
        return entries;
    }
}
