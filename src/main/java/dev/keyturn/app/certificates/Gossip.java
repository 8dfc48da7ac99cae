package dev.keyturn.app.certificates;

import dev.keyturn.gossip.GossipKeys;
import dev.keyturn.gossip.GossipPlan;
import dev.keyturn.gossip.GossipPlanner;
import dev.keyturn.gossip.GossipRequest;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.token.rotation.Rotations;

/** Wires the gossip key's listing and its plans to the saved clusters. */
public record Gossip(Rotations rotations, Procedures procedures) {
    public GossipKeys keys(String cluster) {
        return rotations.asking(cluster, around -> GossipKeys.read(around.cluster()));
    }

    public GossipPlan plan(String cluster, GossipRequest request) {
        return rotations.asking(cluster, around -> new GossipPlanner(around, procedures.claims()).plan(request));
    }
}
