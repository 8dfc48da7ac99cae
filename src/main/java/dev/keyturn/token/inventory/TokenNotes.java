package dev.keyturn.token.inventory;

import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** The notes on tokens at one moment, by cluster and accessor. Each is stored in a row of its own. */
public record TokenNotes(Map<String, Map<String, TokenNote>> clusters) {
    public static final TokenNotes NONE = new TokenNotes(Map.of());

    private static final Table<Stored> TABLE = new Table<>("token-notes", Stored.class);

    /** This stands in place of an accessor, for what holds for all of a cluster's tokens. */
    public static final String ALL = "*";

    public TokenNote of(String cluster, String accessor) {
        return clusters.getOrDefault(cluster, Map.of()).getOrDefault(accessor, TokenNote.NONE);
    }

    private record Stored(String cluster, String accessor, TokenNote note) {}

    public static TokenNotes read(Sections sections) {
        Map<String, Map<String, TokenNote>> all = new TreeMap<>();
        for (Stored row : sections.all(TABLE)) {
            all.computeIfAbsent(row.cluster, name -> new TreeMap<>()).put(row.accessor, row.note);
        }
        return new TokenNotes(all);
    }

    /** Returns one note, without reading the others. */
    public static TokenNote read(Sections sections, String cluster, String accessor) {
        return sections.find(TABLE, key(cluster, accessor)).map(Stored::note).orElse(TokenNote.NONE);
    }

    public static void change(Transaction draft, String cluster, String accessor, UnaryOperator<TokenNote> change) {
        TokenNote note = change.apply(read(draft, cluster, accessor));
        if (note.equals(TokenNote.NONE)) {
            draft.remove(TABLE, key(cluster, accessor));
        } else {
            draft.put(TABLE, key(cluster, accessor), new Stored(cluster, accessor, note));
        }
    }

    /** Leaves the cluster with exactly these notes. */
    public static void replace(Transaction draft, String cluster, Map<String, TokenNote> notes) {
        read(draft)
                .clusters
                .getOrDefault(cluster, Map.of())
                .keySet()
                .forEach(accessor -> draft.remove(TABLE, key(cluster, accessor)));
        notes.forEach((accessor, note) -> change(draft, cluster, accessor, before -> note));
    }

    private static String key(String cluster, String accessor) {
        return accessor + "@" + cluster;
    }
}
