package dev.keyturn.procedure;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.store.Section;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Stores journals, and keeps a list of the unfinished ones, so that finding those does not read the history. */
public final class Journals {
    private static final Table<Unfinished> UNFINISHED = new Table<>("unfinished-journals", Unfinished.class);
    private static final Section<Instant> TIDY_DUE = new Section<>("journals-due", Instant.class, Instant.EPOCH);

    private record Unfinished(String table, String id, String leadId, String cluster) {}

    private Journals() {}

    public static <J extends Journal<J>> void save(Transaction draft, Table<J> table, J journal) {
        draft.put(table, journal.id(), journal);
        if (journal.isFinished()) {
            draft.remove(UNFINISHED, journal.id());
            tidyAt(draft, Instant.EPOCH);
        } else {
            draft.put(
                    UNFINISHED,
                    journal.id(),
                    new Unfinished(table.name(), journal.id(), journal.leadId(), journal.cluster()));
        }
    }

    public static void remove(Transaction draft, Table<?> table, String id) {
        draft.remove(table, id);
        draft.remove(UNFINISHED, id);
        tidyAt(draft, Instant.EPOCH);
    }

    public static <J> List<J> unfinished(Sections sections, Table<J> table) {
        return sections.all(UNFINISHED).stream()
                .filter(each -> each.table.equals(table.name()))
                .flatMap(each -> sections.find(table, each.id).stream())
                .toList();
    }

    /** Returns the ID of an unfinished procedure of any kind on that cluster. */
    public static Optional<String> firstUnfinishedOn(Sections sections, String cluster) {
        return sections.all(UNFINISHED).stream()
                .filter(each -> each.cluster.equals(cluster))
                .map(Unfinished::leadId)
                .findFirst();
    }

    /** Returns those whose ID starts with what was typed. A whole ID costs one look-up. */
    public static <J extends Journal<J>> List<J> matching(Sections sections, Table<J> table, String typed) {
        String prefix = typed.strip().toLowerCase(Locale.ROOT);
        if (prefix.length() == Procedures.ID_LENGTH) {
            return sections.find(table, prefix).stream().toList();
        }
        return sections.all(table).stream()
                .filter(each -> !prefix.isEmpty() && each.id().startsWith(prefix))
                .toList();
    }

    /** Throws unless exactly one was found for what was typed. */
    public static <T> T only(List<T> found, String typed) {
        if (found.size() != 1) {
            throw new KeyturnException(
                    ErrorCode.UNKNOWN_ROTATION,
                    (found.isEmpty() ? "no rotation has" : "several rotations have") + " an ID that starts with '"
                            + PlainText.hideSecrets(typed) + "'",
                    "'keyturn rotation list' shows them");
        }
        return found.get(0);
    }

    /** Tidying is due at once in preferences that have never been tidied, which also lists their unfinished journals. */
    static boolean isTidyingDue(Sections sections, Instant now) {
        return !sections.get(TIDY_DUE).isAfter(now);
    }

    static void tidyAt(Transaction draft, Instant due) {
        draft.change(TIDY_DUE, before -> due);
    }
}
