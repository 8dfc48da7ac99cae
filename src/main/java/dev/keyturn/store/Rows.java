package dev.keyturn.store;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** A set of rows, found by name or in the order of a table. Any thread may use it. */
final class Rows {
    private final Map<String, Row> byName = new HashMap<>();
    private final Map<Long, NavigableMap<Long, Row>> byTable = new HashMap<>();

    synchronized Optional<Row> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    synchronized List<Row> all() {
        return byTable.values().stream().flatMap(rows -> rows.values().stream()).toList();
    }

    synchronized List<Row> in(long table) {
        return List.copyOf(ordered(table).values());
    }

    synchronized Optional<Row> first(long table, Predicate<Row> wanted) {
        return ordered(table).values().stream().filter(wanted).findFirst();
    }

    synchronized int size(long table) {
        return ordered(table).size();
    }

    synchronized long lastPosition() {
        return byTable.values().stream()
                .filter(rows -> !rows.isEmpty())
                .mapToLong(NavigableMap::lastKey)
                .max()
                .orElse(0);
    }

    synchronized void add(Row row) {
        byName.put(row.name, row);
        ordered(row.table).put(row.position, row);
    }

    /** Returns whether the row was here. */
    synchronized boolean remove(Row row) {
        return byName.remove(row.name, row) && ordered(row.table).remove(row.position, row);
    }

    /** A reader sees all of the change or none of it. */
    synchronized void change(List<Row> removed, List<Row> added) {
        removed.forEach(this::remove);
        added.forEach(this::add);
    }

    private NavigableMap<Long, Row> ordered(long table) {
        return byTable.computeIfAbsent(table, tag -> new TreeMap<>());
    }
}
