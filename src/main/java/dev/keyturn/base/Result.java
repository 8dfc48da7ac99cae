package dev.keyturn.base;

import java.util.Locale;

/** How far a holder, or a node, is known to have what it was given. */
public enum Result {
    PENDING,
    /** The server showed it at work. */
    PROVEN,
    /** It was written and read back; whether it is used is unknown. */
    DELIVERED,
    /** The administrator said so. */
    CONFIRMED,
    FAILED;

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
