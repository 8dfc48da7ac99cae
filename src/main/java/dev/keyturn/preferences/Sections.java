package dev.keyturn.preferences;

/** The preferences at one moment. */
public interface Sections {
    <T> T get(Section<T> section);
}
