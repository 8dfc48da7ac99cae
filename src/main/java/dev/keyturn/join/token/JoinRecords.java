package dev.keyturn.join.token;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.store.Section;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The preferences' section of join tokens, oldest first.
 *
 * @param listener its key, which every token pins; null until it is first needed
 */
public record JoinRecords(@Nullable CertifiedKey listener, List<JoinRecord> all) {
    public static final Section<JoinRecords> SECTION =
            new Section<>("join-tokens", JoinRecords.class, new JoinRecords(null, List.of()));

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
