package dev.keyturn.store;

/** A named part of the preferences. Its value is immutable, and is {@code empty} until first written. */
public record Section<T>(String name, Class<T> type, T empty) {}
