package dev.keyturn.ui.tokens;

import dev.keyturn.token.inventory.TokenMark;
import java.time.Instant;

/** Chooses the tokens that the table shows. */
enum TokenFilter {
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
