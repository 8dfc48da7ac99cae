package dev.keyturn.rotation;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.Agent;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.Node;
import dev.keyturn.consul.CatalogApi;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.net.FanOut;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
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
        Set<String> settled = ConcurrentHashMap.newKeySet();
        Set<String> unreachable = ConcurrentHashMap.newKeySet();
        List<String> waiting = new ArrayList<>();
        boolean known = run.cancellation.waitUntil(run.pace().patience(), () -> {
            List<Node> servers = cluster.nodes().stream()
                    .filter(node -> node.member().server() && node.member().alive())
                    .toList();
            FanOut.forEach(
                    servers.stream()
                            .filter(node -> !settled.contains(node.name()) && !unreachable.contains(node.name()))
                            .toList(),
                    server -> {
                        try {
                            if (cluster.api(server)
                                    .acl()
                                    .resolve(live.secret())
                                    .filter(token ->
                                            token.differences(live.token()).isEmpty())
                                    .isPresent()) {
                                settled.add(server.name());
                            }
                        } catch (KeyturnException e) {
                            unreachable.add(server.name());
                        }
                    });
            if (!settled.containsAll(unreachable)) {
                askTheLeader(unreachable, live.token().modifyIndex(), settled);
            }
            waiting.clear();
            servers.stream()
                    .map(Node::name)
                    .filter(name -> !settled.contains(name))
                    .forEach(waiting::add);
            return waiting.isEmpty();
        });
        if (known && settled.isEmpty()) {
            run.note(
                    "No server could be asked whether it knows the token, because Keyturn's token may not read their nodes.");
            run.cancellation.pause(run.pace().drain());
        }
        if (!known) {
            throw new KeyturnException(
                    "not-replicated",
                    "these servers still do not know the token: " + PlainText.few(waiting),
                    "check their Raft state");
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
        Set<String> unasked = new ConcurrentSkipListSet<>();
        FanOut.forEach(
                cluster.nodes().stream().filter(node -> node.member().alive()).toList(), node -> {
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
                            "token-not-accepted",
                            node.name() + " still refuses " + side.words(),
                            "check its connection to the servers");
                });
        if (!unasked.isEmpty()) {
            run.note("These agents could not be asked whether they accept " + side.words() + " again: "
                    + PlainText.few(unasked) + ".");
        }
    }

    /** A server whose API is out of reach, as behind a load balancer, still reports its Raft index to the leader. */
    private void askTheLeader(Set<String> servers, long index, Set<String> settled) {
        try {
            List<CatalogApi.ServerProgress> progress = cluster.catalogAtOnce().servers();
            servers.stream()
                    .filter(name -> progress.stream()
                            .noneMatch(each -> each.name().equals(name) && each.healthy() && each.lastIndex() < index))
                    .forEach(settled::add);
        } catch (KeyturnException e) {
            run.note("These servers could not be asked whether they know the token: "
                    + PlainText.few(new TreeSet<>(servers)) + ".");
            run.cancellation.pause(run.pace().drain());
            settled.addAll(servers);
        }
    }
}
