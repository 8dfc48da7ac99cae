package dev.keyturn.token.delivery;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.host.Host;
import dev.keyturn.token.journal.RotationRun;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The node that a holder is on.
 *
 * @param member null if it is no longer a member
 */
record NodeTarget(
        ConsulCluster cluster, NodeId id, @Nullable Node member) {
    String name() {
        return cluster.label(id);
    }

    Node node() {
        if (member == null) {
            throw new KeyturnException(
                    ErrorCode.NODE_GONE,
                    name() + " is no longer a member of the cluster",
                    "if it is gone for good, confirm this holder");
        }
        return member;
    }

    Agent agent() {
        return cluster.agent(node());
    }

    Host host() {
        return cluster.hosts().open(node());
    }

    AgentDisk disk() {
        return new AgentDisk(cluster, node());
    }

    /** Returns a token of the two that Consul can be asked about. After a revocation there may be none yet. */
    Optional<Secret> working(TokenWithSecret outgoing, Secret incoming) {
        return incoming.isEmpty()
                ? Optional.of(outgoing.secret())
                : Stream.of(incoming, outgoing.secret())
                        .filter(secret -> !secret.isEmpty() && cluster.acl().exists(secret))
                        .findFirst();
    }

    /** An agent takes any text for a token, so this asks it first what it makes of the incoming one. */
    static void awaitAccepted(Agent agent, RotationRun run) {
        if (!run.cancellation.waitUntil(
                agent.info().tokenTtl().plus(run.pace().patience()),
                () -> agent.api().accepts(run.incoming().secret(), null))) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_NOT_ACCEPTED,
                    agent.name() + " does not know " + run.now().incoming().words(),
                    "check its connection to the servers");
        }
    }
}
