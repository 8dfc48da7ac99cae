package dev.keyturn.token.journal;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.ReplicationWait;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.net.FanOut;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** Waits until a token that was just created is known wherever it will be used: an early refusal would be cached. */
public record TokenPropagation(RotationRun run) {

    public void toServers(TokenWithSecret live) {
        run.doing("Waiting until every server knows the token");
        List<String> unasked = new ReplicationWait(run.cluster(), run.pace().patience(), run.cancellation).await(live);
        if (!unasked.isEmpty()) {
            run.note("These could not be asked whether they know the token: " + PlainText.few(unasked) + ".");
            run.pause(run.pace().drain());
        }
    }

    /** Waits until agents accept a token that had been removed, since they may have cached its refusal. */
    public void toAgents(TokenSide side) {
        run.doing("Waiting until every agent accepts " + side.words() + " again");
        ConsulCluster cluster = run.cluster();
        Secret secret = run.now().token(side).secret();
        Permission right =
                run.now().keepsEmptied(side) && run.now().token(side).token().isManagement()
                        ? Permission.write("acl", "")
                        : null;
        // A client that is spared Keyturn's management token is spared any that is as strong. A holder is asked when it
        // is served.
        boolean strong = cluster.acl()
                        .allowedOrAll(secret, List.of(Permission.write("acl", "")))
                        .size()
                == 1;
        Set<String> unasked = new ConcurrentSkipListSet<>();
        FanOut.forEach(
                cluster.nodes().stream()
                        .filter(node -> node.member().alive() && !(strong && cluster.shields(node)))
                        .toList(),
                node -> {
                    try {
                        Agent agent = cluster.agent(node);
                        if (run.cancellation.waitUntil(
                                agent.info().tokenTtl().plus(run.pace().patience()),
                                () -> agent.api().accepts(secret, right))) {
                            return;
                        }
                    } catch (KeyturnException e) {
                        run.cancellation.check();
                        unasked.add(node.name());
                        return;
                    }
                    throw new KeyturnException(
                            ErrorCode.TOKEN_NOT_ACCEPTED,
                            node.name() + " still refuses " + side.words(),
                            "check its connection to the servers");
                });
        if (!unasked.isEmpty()) {
            run.note("These agents could not be asked whether they accept " + side.words() + " again: "
                    + PlainText.few(unasked) + ".");
        }
    }
}
