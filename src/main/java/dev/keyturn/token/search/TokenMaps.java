package dev.keyturn.token.search;

import dev.keyturn.store.CacheFile;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Section;
import dev.keyturn.token.holder.Holder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The last map of each cluster. They can be made again, so they are kept beside the preferences. */
public record TokenMaps(List<TokenMap> all) {
    public static final CacheFile<TokenMaps> FILE =
            new CacheFile<>("token-map", new Section<>("token-maps", TokenMaps.class, new TokenMaps(List.of())));

    public Optional<TokenMap> of(String cluster) {
        return all.stream().filter(map -> map.cluster().equals(cluster)).findFirst();
    }

    public TokenMaps without(String cluster) {
        return new TokenMaps(
                all.stream().filter(map -> !map.cluster().equals(cluster)).toList());
    }

    TokenMaps with(TokenMap map) {
        return new TokenMaps(Stream.concat(without(map.cluster()).all.stream(), Stream.of(map))
                .toList());
    }

    /** Puts what a survey has found of some tokens, by accessor, into the cluster's map. */
    public static void refresh(SearchContext context, Map<String, Sightings> fresh, HolderSurvey survey) {
        change(context.preferences(), context.cluster().name(), map -> map.refreshed(fresh, survey.failures()));
    }

    /** Notes that these holders have been given another token, in place of the one with that accessor or of a dead one. */
    public static void served(Preferences preferences, String cluster, String replaced, Collection<Holder> holders) {
        change(preferences, cluster, map -> map.without(replaced, holders));
    }

    /** A cluster that has never been scanned gets no map, which would pass for a whole one. */
    private static void change(Preferences preferences, String cluster, UnaryOperator<TokenMap> change) {
        if (preferences.read(FILE).of(cluster).isPresent()) {
            preferences.change(
                    FILE, maps -> maps.of(cluster).map(change).map(maps::with).orElse(maps));
        }
    }
}
