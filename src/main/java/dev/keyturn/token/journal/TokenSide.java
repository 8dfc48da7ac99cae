package dev.keyturn.token.journal;

import java.util.Locale;

/** One of a rotation's two tokens. */
public enum TokenSide {
    OLD,
    NEW;

    public TokenSide other() {
        return this == OLD ? NEW : OLD;
    }

    /** Returns "the old token" or "the new token". */
    public String words() {
        return "the " + name().toLowerCase(Locale.ROOT) + " token";
    }
}
