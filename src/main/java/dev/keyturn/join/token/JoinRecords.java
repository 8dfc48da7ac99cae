package dev.keyturn.join.token;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.store.Section;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The join tokens at one moment, oldest first. Each is stored in a row of its own.
 *
 * @param listener its key, which every token pins; null until it is first needed
 */
public record JoinRecords(@Nullable CertifiedKey listener, List<JoinRecord> all) {
    private static final Table<JoinRecord> TOKENS = new Table<>("join-tokens", JoinRecord.class);
    private static final Section<Listener> LISTENER =
            new Section<>("join-listener", Listener.class, new Listener(null));

    private record Listener(@Nullable CertifiedKey key) {}

    public static JoinRecords read(Sections sections) {
        return new JoinRecords(sections.get(LISTENER).key, sections.all(TOKENS));
    }

    /** Writes only what differs. A token's enrolment goes with it. */
    public static void change(Transaction draft, UnaryOperator<JoinRecords> change) {
        JoinRecords before = read(draft);
        JoinRecords after = change.apply(before);
        draft.change(LISTENER, present -> new Listener(after.listener));
        Set<String> gone = before.all.stream().map(JoinRecord::id).collect(Collectors.toCollection(HashSet::new));
        for (JoinRecord token : after.all) {
            draft.put(TOKENS, token.id(), token);
            gone.remove(token.id());
        }
        for (String id : gone) {
            draft.remove(TOKENS, id);
            draft.remove(Enrolments.TABLE, id);
        }
    }

    public Optional<JoinRecord> find(String id) {
        return all.stream().filter(each -> each.id().equals(id)).findFirst();
    }

    /** Finds a token by its ID or the start of that. */
    public JoinRecord choose(String typed) {
        List<JoinRecord> matching = all.stream()
                .filter(each -> !typed.isEmpty() && each.id().startsWith(typed.toLowerCase(Locale.ROOT)))
                .toList();
        if (matching.size() != 1) {
            throw new KeyturnException(
                    ErrorCode.JOIN_TOKEN_UNKNOWN,
                    (matching.isEmpty() ? "no join token has" : "several join tokens have")
                            + " an ID that starts with '" + PlainText.hideSecrets(typed) + "'",
                    "'keyturn join-token list' shows the IDs");
        }
        return matching.get(0);
    }

    public JoinRecords without(Predicate<JoinRecord> gone) {
        return new JoinRecords(listener, all.stream().filter(gone.negate()).toList());
    }

    public JoinRecords with(JoinRecord record) {
        return new JoinRecords(
                listener,
                find(record.id()).isPresent()
                        ? all.stream()
                                .map(each -> each.id().equals(record.id()) ? record : each)
                                .toList()
                        : Stream.concat(all.stream(), Stream.of(record)).toList());
    }
}
