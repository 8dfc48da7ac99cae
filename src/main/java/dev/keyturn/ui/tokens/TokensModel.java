package dev.keyturn.ui.tokens;

import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chooses the tokens that the search, the filter and the order leave to show. */
final class TokensModel {
    enum Filter {
        ALL,
        OLD,
        OVERDUE,
        EXPIRING,
        MANAGEMENT,
        SPECIAL,
        WITH_HOLDERS,
        WITHOUT_HOLDERS;

        boolean admits(TokenRow row, Instant ninetyDaysAgo) {
            return switch (this) {
                case ALL -> true;
                case OLD -> row.created().isBefore(ninetyDaysAgo);
                case OVERDUE -> row.overdue();
                case EXPIRING -> !row.neverExpires();
                case MANAGEMENT -> row.listed().is(TokenMark.MANAGEMENT);
                case SPECIAL -> !row.listed().marks().isEmpty();
                case WITH_HOLDERS -> !row.holders().isEmpty();
                case WITHOUT_HOLDERS -> row.holders().isEmpty();
            };
        }
    }

    private List<TokenRow> sorted = List.of();
    private Comparator<TokenRow> order = Comparator.comparing(TokenRow::created);

    int total() {
        return sorted.size();
    }

    void setRows(List<TokenRow> rows) {
        sorted = rows.stream().sorted(order).toList();
    }

    /** With no order, the oldest token comes first. */
    void sortBy(@Nullable Comparator<TokenRow> next) {
        order = next == null ? Comparator.comparing(TokenRow::created) : next;
        setRows(sorted);
    }

    /** The rows are kept sorted, so that a keystroke only filters. */
    List<TokenRow> visible(String query, Filter filter, Instant now) {
        Predicate<String> wanted = ListedToken.search(query);
        Instant ninetyDaysAgo = now.minus(Duration.ofDays(90));
        return sorted.stream()
                .filter(row -> filter.admits(row, ninetyDaysAgo) && wanted.test(row.searchText()))
                .toList();
    }
}
