package dev.keyturn.token.inventory;

import dev.keyturn.store.Section;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** The preferences' section of token notes, by cluster and accessor. */
public record TokenNotes(Map<String, Map<String, TokenNote>> clusters) {
    public static final Section<TokenNotes> SECTION =
            new Section<>("tokens", TokenNotes.class, new TokenNotes(Map.of()));

    /** This stands in place of an accessor, for what holds for all of a cluster's tokens. */
    public static final String ALL = "*";

    public boolean limitsAge(String cluster) {
        return clusters.getOrDefault(cluster, Map.of()).values().stream().anyMatch(note -> note.maxAge() != null);
    }

    public TokenNote of(String cluster, String accessor) {
        return clusters.getOrDefault(cluster, Map.of()).getOrDefault(accessor, TokenNote.NONE);
    }

    public TokenNotes change(String cluster, String accessor, UnaryOperator<TokenNote> change) {
        Map<String, TokenNote> notes = new TreeMap<>(clusters.getOrDefault(cluster, Map.of()));
        notes.put(accessor, change.apply(of(cluster, accessor)));
        notes.remove(accessor, TokenNote.NONE);
        Map<String, Map<String, TokenNote>> all = new TreeMap<>(clusters);
        all.put(cluster, notes);
        return new TokenNotes(all);
    }

    public TokenNotes replacing(String cluster, Map<String, TokenNote> notes) {
        Map<String, Map<String, TokenNote>> all = new TreeMap<>(clusters);
        all.put(cluster, notes);
        return new TokenNotes(all);
    }

    public TokenNotes without(String cluster) {
        Map<String, Map<String, TokenNote>> all = new TreeMap<>(clusters);
        all.remove(cluster);
        return new TokenNotes(all);
    }
}
