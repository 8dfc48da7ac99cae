package dev.keyturn.rotation;

import dev.keyturn.consul.WholeToken;
import dev.keyturn.tokens.HolderSurvey;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The search for holders that the plans of one batch share, made once for each set of datacenters. */
final class Surveys {
    private final Map<List<String>, HolderSurvey> byScope = new ConcurrentHashMap<>();

    HolderSurvey of(Surroundings around) {
        return byScope.computeIfAbsent(around.cluster().datacenters(), scope -> around.survey());
    }

    /** The token must exist, for its default slots to be seen. */
    HolderSurvey.Found find(Surroundings around, WholeToken token) {
        return of(around)
                .find(token.secret(), around.cluster().defaultTokens().getOrDefault(token.accessor(), List.of()));
    }
}
