package dev.keyturn.token.search;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenReach;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** Guesses at a token's holders by what it may write, where no disk tells. */
record GrantGuesses(
        ConsulCluster cluster,
        Secret secret,
        BiConsumer<HolderSearch.Suggestion, Node> sink,
        List<NotChecked> unchecked) {
    void run(List<Node> nodes, Set<Node> read) {
        agentsByGrants(nodes, read);
        List<Node> unread = nodes.stream().filter(node -> !read.contains(node)).toList();
        new TokenReach(cluster, nodes, secret).inCatalog(unread).forEach(this::servicesByGrants);
    }

    /** The agent slot cannot be read through the API, nor from the disk of an agent that does not persist it. */
    private void agentsByGrants(List<Node> nodes, Set<Node> read) {
        Optional<Set<Permission>> allowed = cluster.acl()
                .allowed(
                        secret,
                        nodes.stream()
                                .map(node -> Permission.write("node", node.name()))
                                .toList());
        if (allowed.isEmpty()) {
            unchecked.add(new NotChecked("agent slots", "this Consul does not say what a token may do"));
            return;
        }
        String evidence = allowed.get().size() == 1
                ? "it may write this node and no other, as that agent's own token would"
                : "it may write this node, as an agent's token must; Consul does not show which token an agent has";
        List<Node> suited = nodes.stream()
                .filter(node -> allowed.get().contains(Permission.write("node", node.name())))
                .toList();
        FanOut.map(suited, node -> Optional.of(node).filter(each -> !read.contains(each) || !persistsTokens(each)))
                .forEach(node -> node.ifPresent(each -> suggest(
                        each, Holder.agent(each.name(), AgentSlot.AGENT), HolderSearch.Basis.POSSIBLE, evidence)));
    }

    private boolean persistsTokens(Node node) {
        return cluster.agentIfReachable(node)
                .filter(agent -> agent.info().persistsTokens())
                .isPresent();
    }

    private void servicesByGrants(Node node, List<Registration> registrations) {
        suggest(
                node,
                Holder.services(node.name()),
                HolderSearch.Basis.POSSIBLE,
                "it may write "
                        + PlainText.few(registrations, Registration::words)
                        + "; telling and moving both need host access");
        if (registrations.stream().anyMatch(Registration::isEsm)) {
            suggest(
                    node,
                    Holder.restartOfEsm(node.name()),
                    HolderSearch.Basis.PROPOSED,
                    "it may write consul-esm, which reads its token only at its start. Change the unit to fit the host");
        }
    }

    private void suggest(Node node, Holder holder, HolderSearch.Basis basis, String evidence) {
        sink.accept(new HolderSearch.Suggestion(holder, basis, evidence, false), node);
    }
}
