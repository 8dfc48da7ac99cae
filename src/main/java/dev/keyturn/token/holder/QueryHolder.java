package dev.keyturn.token.holder;

import dev.keyturn.base.BadInputException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javafx.stage.Stage;

/** The token of a prepared query, written {@code query:ID}. */
final class QueryHolder extends Holder {
    QueryHolder(Parts parts) {
        super(parts, Set.of(Trait.CONTENT));
    }

    static String checkedId(String typed) {
        if (!typed.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
            throw new BadInputException(
                    "'" + typed + "' is not the ID of a prepared query",
                    "'keyturn token holders' lists those that have a token");
        }
        return typed.toLowerCase(Locale.ROOT);
    }

    @Override
    public Stage stage() {
        return Stage.VALUES;
    }

    @Override
    public String step(List<String> nodes) {
        return "Give the prepared query " + argument() + " the new token.";
    }
}
