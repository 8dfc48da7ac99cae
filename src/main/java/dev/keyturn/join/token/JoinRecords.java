package dev.keyturn.join.token;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.store.Section;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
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

    /** A token that is there already keeps its place in the order. */
    public static void save(Transaction draft, JoinRecord token) {
        draft.put(TOKENS, token.id(), token);
    }

    /** A token's enrolment goes with it. */
    public static void remove(Transaction draft, Predicate<JoinRecord> gone) {
        for (JoinRecord token : draft.all(TOKENS)) {
            if (gone.test(token)) {
                draft.remove(TOKENS, token.id());
                draft.remove(Enrolments.TABLE, token.id());
            }
        }
    }

    /** A key that is there already stays, since tokens pin it. */
    public static void offerListener(Transaction draft, CertifiedKey key) {
        draft.change(LISTENER, present -> present.key == null ? new Listener(key) : present);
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
}
