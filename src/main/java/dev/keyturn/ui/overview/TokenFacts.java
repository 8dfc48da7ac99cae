package dev.keyturn.ui.overview;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.tokens.Tokens;
import dev.keyturn.token.audit.TokenAudit;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.search.TokenMap;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the overview says of the chosen cluster's tokens.
 *
 * @param overdue those past their maximum age, or past the usual one where none is set
 * @param map the last one, or null if there has been no scan
 */
record TokenFacts(
        TokenList tokens,
        List<ListedToken> overdue,
        @Nullable TokenMap map,
        Set<String> rotating) {
    /** Asks the cluster for its tokens, and searches nothing. */
    static TokenFacts read(Workspace workspace, String cluster, Instant now) {
        Tokens source = workspace.tokens();
        Set<String> rotating = workspace.rotations().records().unfinished().stream()
                .flatMap(each ->
                        Stream.of(each.old().accessor(), each.successor().accessor()))
                .collect(Collectors.toSet());
        TokenList list = source.list(cluster);
        return new TokenFacts(
                list,
                list.all().stream()
                        .filter(token -> TokenAudit.isOverdue(token, now))
                        .toList(),
                source.lastMap(cluster).orElse(null),
                rotating);
    }

    /** Returns the tokens that somebody could hold, and for which no holder is known. */
    List<ListedToken> unheld() {
        Set<String> held = map == null ? Set.of() : map.byAccessor().keySet();
        return tokens.all().stream()
                .filter(token -> TokenAudit.isOurs(token)
                        && token.holders().isEmpty()
                        && !rotating.contains(token.accessor())
                        && !held.contains(token.accessor()))
                .toList();
    }

    List<TokenMap.Entry> exposed() {
        return map == null
                ? List.of()
                : map.entries().stream()
                        .filter(entry -> !entry.exposure().isEmpty())
                        .toList();
    }

    /** A scan that could look nowhere has mapped nothing. */
    boolean isMapped() {
        return map != null && (!map.entries().isEmpty() || map.unchecked().isEmpty());
    }
}
