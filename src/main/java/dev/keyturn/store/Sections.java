package dev.keyturn.store;

import java.util.List;
import java.util.Optional;

/** The preferences at one moment. */
public interface Sections {
    <T> T get(Section<T> section);

    <T> Optional<T> find(Table<T> table, String key);

    /** The values come in the order in which their keys were first put. */
    <T> List<T> all(Table<T> table);
}
