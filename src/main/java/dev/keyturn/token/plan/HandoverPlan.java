package dev.keyturn.token.plan;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * What creating or delivering a token would change, and what stands in its way. Making one changes nothing.
 *
 * @param replaced what the holders have now: another token, or one that only stands for a dead secret or for none
 */
public record HandoverPlan(
        String cluster,
        HandoverRequest request,
        TokenWithSecret replaced,
        TokenWithSecret token,
        RotationOptions terms,
        List<Delivery> deliveries,
        List<Step> steps,
        List<Blocker> blockers,
        List<String> warnings,
        List<String> leftAlone)
        implements TokenPlan {
    @Override
    public Rotation begin(String id, Instant now) {
        return Rotation.begin(id, cluster, terms, replaced, token, deliveries, now);
    }

    @Override
    public AclToken subject() {
        return token.token();
    }

    @Override
    public String summary() {
        return TokenPlan.summary(deliveries, Duration.ZERO);
    }

    @Override
    public HandoverPlan accepting(Set<ErrorCode> codes) {
        return new HandoverPlan(
                cluster,
                request.accepting(codes),
                replaced,
                token,
                terms.accepting(codes),
                deliveries,
                steps,
                blockers,
                warnings,
                leftAlone);
    }

    @Override
    public boolean hasWork() {
        return !steps.isEmpty();
    }

    @Override
    public String asCommand() {
        return request.asCommand(cluster);
    }

    @Override
    public List<String> heading() {
        return List.of("Plan to " + terms.purpose().verb + " '" + token.token().title() + "' on " + cluster);
    }

    @Override
    public void describe(Json json) {
        TokenPlan.super.describe(json);
        json.put("oldAccessor", request.replacing() == null ? null : replaced.accessor())
                .put("newAccessor", request.fresh() == null ? token.accessor() : null);
    }
}
