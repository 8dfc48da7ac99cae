package dev.keyturn.rotation;

import java.util.Locale;

/** One of a rotation's two tokens. */
public enum Side {
    OLD,
    NEW;

    Side other() {
        return this == OLD ? NEW : OLD;
    }

    /** "the old token" or "the new token". */
    public String words() {
        return "the " + name().toLowerCase(Locale.ROOT) + " token";
    }
}
