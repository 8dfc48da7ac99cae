package dev.keyturn.token.search;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenNotes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where a cluster's tokens were found, and where Keyturn could not look.
 *
 * @param time when the whole cluster was searched. A plan may have searched for one token since
 * @param titles of the tokens that existed then, by accessor
 * @param stale the token settings whose secret no token has
 */
public record TokenMap(
        String cluster,
        Instant time,
        Map<String, String> titles,
        List<Entry> entries,
        List<Stale> stale,
        List<NotChecked> unchecked) {
    /**
     * One holder of one token.
     *
     * @param exposure who else can read the secret there, in words; empty if nobody is known to
     * @param program that of a process; otherwise empty
     */
    public record Entry(
            String accessor,
            Holder holder,
            HolderSearch.Basis basis,
            String evidence,
            String exposure,
            String program) {
        public Entry(String accessor, Holder holder, HolderSearch.Basis basis, String evidence, String exposure) {
            this(accessor, holder, basis, evidence, exposure, "");
        }

        static Entry of(String accessor, Sighting sighting) {
            HolderSearch.Basis basis = HolderSearch.Basis.of(sighting);
            return new Entry(
                    accessor,
                    sighting.holder(),
                    basis,
                    basis == HolderSearch.Basis.PROPOSED ? sighting.words() : sighting.evidence(),
                    sighting.exposure(),
                    sighting.process() == null ? "" : sighting.process().program());
        }
    }

    /** A place with a secret that works no longer. */
    public record Stale(Holder holder, String evidence) {}

    public Map<String, List<Entry>> byAccessor() {
        return entries.stream()
                .collect(Collectors.groupingBy(Entry::accessor, LinkedHashMap::new, Collectors.toList()));
    }

    public TokenMap withRemembered(TokenNotes notes) {
        return updated(Set.of(), Map.of(), notes);
    }

    public String titleOf(String accessor) {
        return titles.getOrDefault(accessor, accessor);
    }

    /** Returns what it has, as a sentence. */
    public String summary() {
        Set<String> held = byAccessor().keySet();
        long unheld = titles.keySet().stream()
                .filter(accessor -> !held.contains(accessor))
                .count();
        return "Holders are known for "
                + (unheld == 0
                        ? PlainText.count(held.size(), "token")
                        : held.size() + " of " + PlainText.count(held.size() + unheld, "token"))
                + (stale.isEmpty()
                        ? "."
                        : ", and " + PlainText.count(stale.size(), "setting") + (stale.size() == 1 ? " has" : " have")
                                + " a secret that works no longer.");
    }

    /** Returns it without the tokens that are gone, with those that have been made since, and with the holders that are remembered now. */
    public TokenMap updated(Set<String> gone, Map<String, String> made, TokenNotes notes) {
        Map<String, String> left = new LinkedHashMap<>(titles);
        made.forEach(left::putIfAbsent);
        left.keySet().removeAll(gone);
        List<Entry> all = entries.stream()
                .filter(entry -> !gone.contains(entry.accessor))
                .collect(Collectors.toCollection(ArrayList::new));
        Map<String, List<Entry>> found = byAccessor();
        notes.clusters()
                .getOrDefault(cluster, Map.of())
                .forEach((accessor, note) -> note.holders().stream()
                        .filter(holder -> left.containsKey(accessor)
                                && found.getOrDefault(accessor, List.of()).stream()
                                        .noneMatch(entry -> entry.holder.equals(holder)))
                        .forEach(holder -> all.add(new Entry(
                                accessor, holder, HolderSearch.Basis.REMEMBERED, "remembered for this token", ""))));
        return new TokenMap(cluster, time, left, all, stale, unchecked);
    }

    /** Returns it with these tokens' holders in place of those that it had for them, and with these further gaps. */
    TokenMap refreshed(Map<String, Sightings> fresh, List<NotChecked> gaps) {
        List<Entry> all = entries.stream()
                .filter(entry -> !fresh.containsKey(entry.accessor))
                .collect(Collectors.toCollection(ArrayList::new));
        fresh.forEach((accessor, seen) -> seen.reported().forEach(each -> all.add(Entry.of(accessor, each))));
        return new TokenMap(
                cluster,
                time,
                titles,
                all,
                stale,
                Stream.concat(unchecked.stream(), gaps.stream()).distinct().toList());
    }

    TokenMap without(String accessor, Collection<Holder> holders) {
        return new TokenMap(
                cluster,
                time,
                titles,
                entries.stream()
                        .filter(each -> !each.accessor.equals(accessor) || !holders.contains(each.holder))
                        .toList(),
                stale.stream().filter(each -> !holders.contains(each.holder)).toList(),
                unchecked);
    }
}
