package dev.keyturn.tokens;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.Node;
import dev.keyturn.consul.AgentSlot;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.Registration;
import dev.keyturn.net.FanOut;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The part of a search for holders that looks at the nodes: exactly where their disks can be read, and by grants elsewhere. */
final class NodeSearch {
    static final String NO_ACCESS = "no host access, so its agent slot, services and files were not read";

    /** Takes a suggestion for one node. */
    interface Sink {
        void add(Node node, Holder holder, HolderSearch.Basis basis, String evidence);
    }

    private final ConsulCluster cluster;
    private final Secret secret;
    private final Sink sink;
    private final List<Unchecked> unchecked;

    NodeSearch(ConsulCluster cluster, Secret secret, Sink sink, List<Unchecked> unchecked) {
        this.cluster = cluster;
        this.secret = secret;
        this.sink = sink;
        this.unchecked = unchecked;
    }

    /** A management token would suit every node and service, which says nothing. */
    void run(List<Node> nodes, boolean guess) {
        Map<Node, Holdings> read = new HashMap<>();
        for (Holdings.OnNode each : Holdings.survey(cluster, nodes, secret)) {
            unchecked.addAll(each.unchecked());
            each.holdings().ifPresent(holdings -> {
                read.put(each.node(), holdings);
                onDisk(each.node(), holdings);
            });
        }
        nodes.stream()
                .filter(node -> !cluster.hosts().covers(node))
                .forEach(node -> unchecked.add(new Unchecked(node.name(), NO_ACCESS)));
        if (guess) {
            agentsByGrants(nodes, read);
            List<Node> unread =
                    nodes.stream().filter(node -> !read.containsKey(node)).toList();
            new Reach(cluster, nodes, secret).inCatalog(unread).forEach(this::servicesByGrants);
        }
    }

    private void onDisk(Node node, Holdings holdings) {
        String name = node.name();
        holdings.slots()
                .forEach((slot, where) ->
                        found(node, Holder.agent(name, slot), "its " + slot.word() + " token, " + where));
        if (!holdings.registrations().isEmpty()) {
            found(node, Holder.services(name), "it registered " + String.join(", ", holdings.registrations()));
        }
        holdings.files()
                .forEach(path -> found(node, Holder.on(name, Holder.Kind.FILE, path), "the file contains the secret"));
        if (holdings.onCommandLine()) {
            found(
                    node,
                    Holder.of(Holder.Kind.MANUAL, List.of(), "the command line of consul on " + name),
                    "the agent was started with the secret in an argument");
        }
        if (holdings.hasEsm()) {
            restartEsm(node, "consul-esm registered with it, and keeps it in memory");
        }
    }

    /** The agent slot cannot be read through the API, nor from the disk of an agent that does not persist it. */
    private void agentsByGrants(List<Node> nodes, Map<Node, Holdings> read) {
        Optional<Set<Permission>> allowed = cluster.acl()
                .allowed(
                        secret,
                        nodes.stream()
                                .map(node -> Permission.write("node", node.name()))
                                .toList());
        if (allowed.isEmpty()) {
            unchecked.add(new Unchecked("agent slots", "this Consul does not say what a token may do"));
            return;
        }
        String evidence = allowed.get().size() == 1
                ? "it may write this node and no other, as that agent's own token would"
                : "it may write this node, as an agent's token must; Consul does not show which token an agent has";
        List<Node> suited = nodes.stream()
                .filter(node -> allowed.get().contains(Permission.write("node", node.name())))
                .toList();
        FanOut.map(suited, node -> Optional.of(node).filter(each -> !read.containsKey(each) || !persistsTokens(each)))
                .forEach(node -> node.ifPresent(each -> sink.add(
                        each, Holder.agent(each.name(), AgentSlot.AGENT), HolderSearch.Basis.POSSIBLE, evidence)));
    }

    private boolean persistsTokens(Node node) {
        return cluster.agentIfReachable(node)
                .filter(agent -> agent.info().persistsTokens())
                .isPresent();
    }

    private void servicesByGrants(Node node, List<Registration> registrations) {
        sink.add(
                node,
                Holder.services(node.name()),
                HolderSearch.Basis.POSSIBLE,
                "it may write "
                        + PlainText.few(
                                registrations.stream().map(Registration::words).toList())
                        + "; telling and moving both need host access");
        if (registrations.stream().anyMatch(Registration::isEsm)) {
            restartEsm(node, "it may write consul-esm, which keeps its token in memory");
        }
    }

    private void restartEsm(Node node, String why) {
        sink.add(
                node,
                Holder.restartOfEsm(node.name()),
                HolderSearch.Basis.PROPOSED,
                why + ": restart it once its configuration has the new one. Change the command to fit the host");
    }

    private void found(Node node, Holder holder, String evidence) {
        sink.add(node, holder, HolderSearch.Basis.FOUND, evidence);
    }
}
