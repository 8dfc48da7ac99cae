package dev.keyturn.base;

/** How far a holder, or a node, is known to have what it was given. */
public enum Result implements Worded {
    PENDING,
    /** The server showed it at work. */
    PROVEN,
    /** It was written and read back; whether it is used is unknown. */
    DELIVERED,
    /** The administrator said so. */
    CONFIRMED,
    FAILED
}
