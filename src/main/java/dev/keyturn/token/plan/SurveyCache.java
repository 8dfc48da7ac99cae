package dev.keyturn.token.plan;

import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.inventory.HolderSurvey;
import dev.keyturn.token.journal.RotationContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The search for holders that the plans of one batch share, made once for each set of datacenters. */
final class SurveyCache {
    private final Map<List<String>, HolderSurvey> byScope = new ConcurrentHashMap<>();

    HolderSurvey of(RotationContext around) {
        return byScope.computeIfAbsent(around.cluster().datacenters(), scope -> around.survey());
    }

    /** The token must exist, for its default slots to be seen. */
    HolderSurvey.Found find(RotationContext around, TokenWithSecret token) {
        return of(around)
                .find(token.secret(), around.cluster().defaultTokens().getOrDefault(token.accessor(), List.of()));
    }
}
