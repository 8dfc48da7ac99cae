package dev.keyturn.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.Agent;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.Replicas;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.net.FanOut;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** Waits until a token that was just created is known wherever it will be used: an early refusal would be cached. */
final class Propagation {
    private final Run run;
    private final ConsulCluster cluster;

    Propagation(Run run) {
        this.run = run;
        this.cluster = run.cluster();
    }

    void toServers(WholeToken live) {
        run.doing("Waiting until every server knows the token");
        List<String> unasked = new Replicas(cluster, run.pace().patience(), run.cancellation).await(live);
        if (!unasked.isEmpty()) {
            run.note("These could not be asked whether they know the token: " + PlainText.few(unasked) + ".");
            run.pause(run.pace().drain());
        }
    }

    /** For a token that had been removed, whose refusal agents may have cached. */
    void toAgents(Side side) {
        run.doing("Waiting until every agent accepts " + side.words() + " again");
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
