package dev.keyturn.token.search;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.cluster.route.Node;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenUses;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where one token was seen.
 *
 * @param processes each process that has it, for reports. What serves them is among the sightings
 * @param onDisks what each agent's disk that was read shows of it
 */
public record Sightings(List<Sighting> sightings, List<Sighting> processes, Map<Node, TokenUses> onDisks) {
    public static final Sightings NONE = new Sightings(List.of(), List.of(), Map.of());

    /** Returns the places that were found and are none of these holders. */
    public Set<Holder> without(List<Holder> known) {
        return sightings.stream()
                .filter(each -> !each.isAmong(known))
                .map(Sighting::holder)
                .collect(toSet());
    }

    /** Returns every place and every process, each once. */
    public List<Sighting> reported() {
        Map<Holder, Sighting> all = new LinkedHashMap<>();
        Stream.concat(sightings.stream(), processes.stream()).forEach(each -> all.putIfAbsent(each.holder(), each));
        return List.copyOf(all.values());
    }
}
