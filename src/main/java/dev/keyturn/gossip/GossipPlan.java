package dev.keyturn.gossip;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ClusterIdentity;
import dev.keyturn.procedure.model.CommandText;
import dev.keyturn.procedure.model.Plan;
import java.util.List;
import java.util.Set;

/**
 * What a rotation of the gossip key would do. Making it changes nothing.
 *
 * @param old every key that the pools have, the one in use first
 * @param afterTheft a stolen node had the old key, so there is no way back to it
 */
public record GossipPlan(
        String cluster,
        ClusterIdentity identity,
        GossipRequest request,
        List<Secret> old,
        boolean afterTheft,
        int nodes,
        List<Step> steps,
        List<String> warnings,
        List<Blocker> blockers)
        implements Plan {
    @Override
    public Set<ErrorCode> accepted() {
        return request.accepted();
    }

    @Override
    public GossipPlan accepting(Set<ErrorCode> codes) {
        return new GossipPlan(
                cluster,
                identity,
                new GossipRequest(request.holders(), request.without(), Set.copyOf(codes)),
                old,
                afterTheft,
                nodes,
                steps,
                warnings,
                blockers);
    }

    @Override
    public String asCommand() {
        return new CommandText("gossip", "rotate")
                .option("--cluster", cluster)
                .option("--to", request.holders())
                .option("--without", request.without())
                .accepting(accepted())
                .toString();
    }

    @Override
    public List<String> heading() {
        return List.of("Plan for the gossip key of " + cluster);
    }

    @Override
    public String summary() {
        return PlainText.count(nodes, "node") + ", no restart";
    }

    @Override
    public void describe(Json json) {
        json.put("kind", "gossip")
                .put("cluster", cluster)
                .put("oldAccessor", null)
                .put("newAccessor", null)
                .put("holders", List.of());
    }
}
