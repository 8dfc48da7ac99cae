package dev.keyturn.tokens;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.consul.AclToken;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A cluster's tokens at one moment. */
public record TokenList(List<ListedToken> all) {
    public static TokenList read(ConsulCluster cluster, TokenNotes notes) {
        String own = cluster.acl().self().accessor();
        List<AclToken> tokens = cluster.acl().tokens();
        long anonymousIndex = tokens.stream()
                .filter(AclToken::isAnonymous)
                .mapToLong(AclToken::createIndex)
                .findFirst()
                .orElse(0);
        return new TokenList(tokens.stream()
                .sorted(Comparator.comparingLong(AclToken::createIndex))
                .map(token -> {
                    TokenNote note = notes.of(cluster.name(), token.accessor());
                    return new ListedToken(token, note, Mark.of(token, note, own, anonymousIndex));
                })
                .toList());
    }

    /** By accessor, or by a description or a prefix of an accessor that only one token has. */
    public ListedToken choose(String typed) {
        String text = typed.strip();
        if (text.isEmpty()) {
            throw new BadInputException(
                    "no token was named", "give an accessor, its first characters, or a description");
        }
        String lower = text.toLowerCase(Locale.ROOT);
        List<ListedToken> found =
                all.stream().filter(each -> each.accessor().equals(lower)).toList();
        if (found.isEmpty()) {
            List<ListedToken> described = all.stream()
                    .filter(each -> each.token().description().strip().equals(text))
                    .toList();
            // Among thousands of tokens, some accessor starts with "db" or "ca".
            found = described.isEmpty()
                    ? all.stream()
                            .filter(each -> each.accessor().startsWith(lower))
                            .toList()
                    : described;
        }
        // What was typed may be a secret, given by mistake.
        String shown = "'" + PlainText.hideSecrets(text) + "'";
        if (found.isEmpty()) {
            throw new KeyturnException(
                    "unknown-token",
                    "no token has the accessor or description " + shown,
                    "'keyturn token list' shows them; a token is never named by its secret");
        }
        if (found.size() > 1) {
            throw new BadInputException(
                    shown + " fits " + found.size() + " tokens",
                    "give one accessor: "
                            + PlainText.few(
                                    found.stream().map(ListedToken::accessor).toList()));
        }
        return found.get(0);
    }
}
