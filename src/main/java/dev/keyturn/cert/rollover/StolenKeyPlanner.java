package dev.keyturn.cert.rollover;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.journal.Aftermath.Leftover;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ConsulNodes;
import dev.keyturn.cert.renewal.PlanDraft;
import dev.keyturn.cluster.live.KnownNodes;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.probe.TlsProbe;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Remedy;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.search.TokenMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the rollover that locks a node with a stolen key out, and lists what else that node had. It changes nothing. */
public record StolenKeyPlanner(PlanDraft draft, Optional<TokenMap> map) {
    /**
     * Returns the blocker if one of the cluster's addresses is that node's. It goes by what Keyturn remembers, since to ask the
     * cluster would hand the thief a credential.
     */
    public static Optional<CertPlan> refuseItsAddress(Cluster cluster, KnownNodes known, CertRequest request) {
        NodePattern stolen = new NodePattern(requireNonNull(request.stolen()));
        Stream<Endpoint> agents = known.agents().stream()
                .filter(node -> stolen.matches(node.id()))
                .map(node -> node.route().endpoint());
        Stream<Endpoint> nodes = known.nodes().stream()
                .filter(node -> stolen.matches(NodeAddress.of(node).id())
                        && !node.httpAddress().isEmpty())
                .map(node -> Endpoint.parse(node.httpAddress(), SavedCockroach.HTTP_PORT));
        List<Endpoint> its = Stream.concat(agents, nodes).toList();
        return cluster.addresses().stream()
                .filter(address -> its.stream()
                        .anyMatch(own -> own.port() == address.port() && leadsTo(address.host(), own.host(), cluster)))
                .findFirst()
                .map(address -> new Blocker(
                        ErrorCode.STOLEN_ADDRESS,
                        "Keyturn signs in to " + cluster.name() + " at " + address.authority() + ", which is " + stolen
                                + " itself",
                        "give the cluster only other nodes' addresses first ('keyturn cluster update --"
                                + cluster.kind() + " URL')"))
                .map(blocker -> new CertPlan(
                        cluster.name(),
                        request,
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of(blocker),
                        List.of(),
                        Set.of(),
                        List.of(),
                        List.of(),
                        List.of()));
    }

    private static boolean leadsTo(String name, String address, Cluster cluster) {
        // Behind a bastion, a name means what it does there.
        return name.equalsIgnoreCase(address)
                || (cluster.via() == null
                        && !Collections.disjoint(TlsProbe.addressesOf(name), TlsProbe.addressesOf(address)));
    }

    public CertPlan plan() {
        List<CertNode> matching =
                draft.census.sites().stream().filter(draft.request::isStolen).toList();
        if (matching.size() > 1) {
            throw new BadInputException("several nodes are called " + draft.request.stolen(), "write DC/NAME");
        }
        CertNode node = matching.isEmpty() ? null : matching.get(0);
        if (node == null) {
            // A node that has been taken out already is the usual case. A mistyped name would give the thief's node new
            // files.
            draft.block(
                    ErrorCode.STOLEN_NODE_UNKNOWN,
                    "the cluster has no node " + draft.request.stolen(),
                    "these can be seen: " + CertNode.names(draft.census.sites()));
        }
        draft.warn("This cannot be rolled back. Switch " + draft.request.stolen()
                + " off, or cut it off, before you begin: it can hear whatever the cluster is told.");
        boolean consul = draft.fleet instanceof ConsulNodes;
        List<Plan.Step> after = List.of(
                new Plan.Step(
                        "step 5",
                        consul
                                ? "End the sessions of " + draft.request.stolen() + ", which frees its locks."
                                : "End every web session and every SQL session, since the key could sign in as anybody. Clients have to connect again."),
                new Plan.Step("step 5", "Offer every port a certificate from the old CA, and see it refused."));
        List<Leftover> left =
                new ArrayList<>(draft.fleet instanceof ConsulNodes agents ? ofAgent(agents, node) : ofDatabase());
        left.add(new Leftover(
                "Open connections",
                "one that was opened with the old key stays open, so restart " + (consul ? "the servers" : "the nodes")
                        + " one at a time",
                null));
        return new RolloverPlanner(draft).plan().followedBy(after, left);
    }

    private List<Leftover> ofDatabase() {
        return List.of(
                new Leftover(
                        "SQL users",
                        "the key was full control of the database, so change every password, and look for users and grants that you did not make",
                        null),
                new Leftover(
                        "Stored credentials",
                        "replace those in backup schedules, changefeeds and cluster settings",
                        null),
                new Leftover(
                        requireNonNull(draft.request.stolen()),
                        "decommission it, and admit its replacement with a join token",
                        null));
    }

    /** An unknown node is taken for a server. */
    private List<Leftover> ofAgent(ConsulNodes agents, @Nullable CertNode node) {
        List<Leftover> left = new ArrayList<>();
        String name = requireNonNull(draft.request.stolen());
        left.add(new Leftover(
                name,
                "once it is off, take it out of the pool: consul force-leave -prune "
                        + PlainText.shellWord(
                                node == null ? name : node.machine().name()),
                null));
        if (Attempt.of(() -> agents.cluster().answering().model().encryptsGossip())
                .orElse(true)) {
            left.add(new Leftover(
                    "The gossip key", "replace it once that node is gone: keyturn gossip rotate", Remedy.GOSSIP_KEY));
        }
        NodeId id = node == null
                ? new NodeId(name.contains("/") ? name.replaceFirst("/.*", "") : "", name.replaceFirst(".*/", ""))
                : node.id();
        TokenList tokens = TokenList.read(agents.cluster(), TokenNotes.read(draft.preferences));
        Set<String> mapped = map.stream()
                .flatMap(each -> each.entries().stream())
                .filter(entry -> entry.holder().names(id))
                .map(TokenMap.Entry::accessor)
                .collect(toSet());
        tokens.all().stream()
                .filter(token -> mapped.contains(token.accessor())
                        || token.holders().stream().anyMatch(holder -> holder.names(id)))
                .forEach(token -> left.add(new Leftover(
                        "The token '" + PlainText.shorten(token.token().title(), 60) + "'",
                        "revoke it: keyturn token revoke " + token.accessor(),
                        Remedy.TOKENS)));
        if (map.isEmpty()) {
            left.add(new Leftover(
                    "Its other tokens",
                    "no token map was made before the theft, so revoke its agent token and those of its services",
                    Remedy.TOKENS));
        }
        left.add(new Leftover(
                "Keyturn's own token",
                "that node has been shown it, so replace it: keyturn cluster adopt",
                Remedy.OWN_TOKENS));
        boolean connect = !agents.cluster()
                .catalog()
                .connectCa(agents.cluster().datacenters().get(0))
                .roots()
                .isEmpty();
        if (node == null || node.server()) {
            left.add(new Leftover(
                    "Every other token",
                    "a server has them all, and every KV value, so rotate them: keyturn token rotate --older-than 1s",
                    Remedy.TOKENS));
            if (connect) {
                left.add(new Leftover(
                        "The Connect CA's key",
                        "a server has it, so replace it: keyturn ca rotate --connect. Consul goes on trusting the old root",
                        Remedy.CONNECT_ROOT));
            }
        } else if (connect) {
            left.add(new Leftover(
                    "Its Connect certificates",
                    "they cannot be revoked, and work until they end, usually within 72 hours",
                    null));
        }
        return left;
    }
}
