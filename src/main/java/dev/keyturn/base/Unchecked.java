package dev.keyturn.base;

/** Something that could not be read or reached, so that the result beside it is partial. */
public record Unchecked(String source, String message) {}
