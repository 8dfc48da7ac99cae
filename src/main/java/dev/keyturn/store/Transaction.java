package dev.keyturn.store;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The preferences inside an update. All its changes are written together, or none is. */
public final class Transaction implements Sections {
    /** Each section is a row of this table, with its name as the key. */
    static final String SECTIONS = "";

    final Snapshot base;
    final Rows removed = new Rows();
    final Rows added = new Rows();
    private final @Nullable Author author;
    private boolean changed;

    Transaction(Snapshot base, @Nullable Author author) {
        this.base = base;
        this.author = author;
    }

    /** Returns who has opened the preferences, if that is known. */
    public @Nullable Author author() {
        return author;
    }

    @Override
    public <T> T get(Section<T> section) {
        return row(SECTIONS, section.name())
                .map(row -> row.value(base.file, section.name(), section.type()))
                .orElse(section.empty());
    }

    @Override
    public <T> Optional<T> find(Table<T> table, String key) {
        return row(table.name(), key).map(row -> value(table, row));
    }

    @Override
    public <T> List<T> all(Table<T> table) {
        long tag = base.key.tableTag(table.name());
        return Stream.concat(base.rows.in(tag).stream().filter(this::isKept), added.in(tag).stream())
                .sorted(Comparator.comparingLong(row -> row.position))
                .map(row -> value(table, row))
                .toList();
    }

    public int size(Table<?> table) {
        long tag = base.key.tableTag(table.name());
        return base.rows.size(tag) - removed.size(tag) + added.size(tag);
    }

    public <T> void change(Section<T> section, UnaryOperator<T> change) {
        T before = get(section);
        T after = change.apply(before);
        if (!before.equals(after)) {
            store(SECTIONS, section.name(), after);
        }
    }

    /** A key that exists keeps its place in the order. A value equal to the present one writes nothing. */
    public <T> void put(Table<T> table, String key, T value) {
        if (!find(table, key).equals(Optional.of(value))) {
            store(table.name(), key, value);
        }
    }

    public void remove(Table<?> table, String key) {
        row(table.name(), key).ifPresent(this::drop);
    }

    /** Removes the oldest rows until no more than this many are left. */
    public void keepNewest(Table<?> table, int count) {
        long tag = base.key.tableTag(table.name());
        for (int surplus = size(table) - count; surplus > 0; surplus--) {
            Stream.of(base.rows.first(tag, this::isKept), added.first(tag, row -> true))
                    .flatMap(Optional::stream)
                    .min(Comparator.comparingLong(row -> row.position))
                    .ifPresent(this::drop);
        }
    }

    void store(String table, String key, Object value) {
        Optional<Row> before = row(table, key);
        long position = before.map(row -> row.position)
                .orElseGet(() -> Math.max(base.rows.lastPosition(), added.lastPosition()) + 1);
        before.ifPresent(this::drop);
        added.add(Row.of(base.key, position, table, key, value));
        changed = true;
    }

    Transaction copy() {
        Transaction copy = new Transaction(base, author);
        removed.all().forEach(copy.removed::add);
        added.all().forEach(copy.added::add);
        return copy;
    }

    /** Tells whether it has changed since it was made or copied. */
    boolean isChanged() {
        return changed;
    }

    private Optional<Row> row(String table, String key) {
        String name = base.key.rowName(table, key);
        return added.find(name).or(() -> base.rows.find(name).filter(this::isKept));
    }

    private <T> T value(Table<T> table, Row row) {
        return row.value(base.file, table.name(), table.type());
    }

    boolean isKept(Row row) {
        return removed.find(row.name).isEmpty();
    }

    private void drop(Row row) {
        if (!added.remove(row)) {
            removed.add(row);
        }
        changed = true;
    }
}
