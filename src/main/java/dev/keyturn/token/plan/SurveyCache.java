package dev.keyturn.token.plan;

import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.search.HolderSurvey;
import dev.keyturn.token.search.SearchContext;
import dev.keyturn.token.search.Sightings;
import dev.keyturn.token.search.TokenMaps;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The search for holders that the plans of one batch share, made once for each set of datacenters. */
final class SurveyCache {
    private final List<Holder> named;
    private final Map<List<String>, Searched> byScope = new ConcurrentHashMap<>();

    private record Searched(SearchContext context, HolderSurvey survey, Map<String, Sightings> byAccessor) {}

    /** The named holders are looked at besides the remembered ones. */
    SurveyCache(List<Holder> named) {
        this.named = named;
    }

    HolderSurvey of(RotationContext around) {
        return searched(around).survey;
    }

    /** The token must exist, for its default slots to be seen. */
    Sightings find(RotationContext around, TokenWithSecret token) {
        Searched searched = searched(around);
        List<Node> defaultSlots = around.cluster().defaultTokens().getOrDefault(token.accessor(), List.of());
        return searched.byAccessor.computeIfAbsent(
                token.accessor(), accessor -> searched.survey.find(accessor, token.secret(), defaultSlots));
    }

    /** Puts all that was found into the cluster's map. */
    void refreshMap() {
        byScope.values().forEach(searched -> TokenMaps.refresh(searched.context, searched.byAccessor, searched.survey));
    }

    private Searched searched(RotationContext around) {
        return byScope.computeIfAbsent(
                around.cluster().datacenters(),
                scope -> new Searched(around.search(), around.search().survey(named), new ConcurrentHashMap<>()));
    }
}
