package dev.keyturn.token.search;

import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.host.Workstation;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenNotes;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a search for holders works with.
 *
 * @param usualPlaces the files and folders on this workstation where Consul's tokens are usually kept
 */
public record SearchContext(
        ConsulCluster cluster, Preferences preferences, Workstation workstation, List<Path> usualPlaces) {
    public SearchContext within(ConsulCluster part) {
        return new SearchContext(part, preferences, workstation, usualPlaces);
    }

    /** Searches everywhere. The named holders are looked at besides the remembered ones. */
    public HolderSurvey survey(Collection<Holder> named) {
        return new HolderSurvey(this, known(named), true);
    }

    /** Leaves the stores out, which take long and have just been searched for the plan. */
    public HolderSurvey surveyWithoutStores(Collection<Holder> named) {
        return new HolderSurvey(this, known(named), false);
    }

    private List<Holder> known(Collection<Holder> named) {
        Stream<Holder> remembered =
                TokenNotes.read(preferences).clusters().getOrDefault(cluster.name(), Map.of()).values().stream()
                        .flatMap(note -> note.holders().stream());
        Stream<Holder> mapped = preferences.read(TokenMaps.FILE).of(cluster.name()).stream()
                .flatMap(map -> map.entries().stream())
                .map(TokenMap.Entry::holder);
        return Stream.of(named.stream(), remembered, mapped)
                .flatMap(holders -> holders)
                .filter(holder -> !holder.isTemplate())
                .distinct()
                .toList();
    }
}
