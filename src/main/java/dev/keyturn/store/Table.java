package dev.keyturn.store;

/** A named part of the preferences that holds any number of immutable values, each under a key of its own. */
public record Table<T>(String name, Class<T> type) {}
