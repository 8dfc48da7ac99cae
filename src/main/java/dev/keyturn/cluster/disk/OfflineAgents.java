package dev.keyturn.cluster.disk;

import dev.keyturn.base.Cancellation;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.route.Routes;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cluster.saved.NodeTemplate;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.host.HostLogin;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.probe.TlsProbe;
import dev.keyturn.pki.x509.Cert;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a cluster's agents without asking it: in Keyturn's memory, and on the machines that host access leads to. */
record OfflineAgents(ConsulCluster cluster) {
    private record Found(Node node, List<Member> peers) {}

    List<Node> find(List<NodePattern> names) {
        List<Node> known = remembered();
        List<Found> found = new ArrayList<>(
                known.isEmpty()
                        ? FanOut.present(cluster.saved().addresses(), address -> servedAt(address, names))
                        : FanOut.map(known, this::identified));
        // The last list may be from a server that had only just started, so the machines tell who else is there.
        found.addAll(FanOut.present(
                known.stream()
                        .filter(node ->
                                node.member().server() && !node.member().id().isEmpty())
                        .toList(),
                this::withPeers));
        Map<String, Node> peers = new TreeMap<>();
        for (Found each : found) {
            each.peers.forEach(peer -> peers.put(
                    peer.name(),
                    reached(
                            peer,
                            new Endpoint(
                                    true,
                                    peer.address(),
                                    each.node.route().endpoint().port()),
                            peer.name())));
        }
        found.forEach(each -> peers.remove(each.node.member().name()));
        found.addAll(FanOut.map(peers.values(), this::identified));
        return found.stream().map(Found::node).distinct().toList();
    }

    /** Their routes follow the settings as they are now. */
    List<Node> remembered() {
        return cluster.memory().known().agents().stream()
                .map(node -> reached(
                        node.member(),
                        node.route().origin() == Route.Origin.ON_HOST
                                ? null
                                : node.route().endpoint(),
                        node.name()))
                .toList();
    }

    private Node reached(Member member, @Nullable Endpoint last, String name) {
        SavedConsul saved = cluster.saved();
        Route route = new Routes(saved, cluster.hosts(), saved.addresses().get(0), null).to(member);
        if (last != null
                && route.origin() == Route.Origin.PORT_RULE
                && (saved.agentPort() == null || saved.addresses().contains(last))) {
            route = new Route(
                    last,
                    saved.addresses().contains(last) ? Route.Origin.CLUSTER_ADDRESS : Route.Origin.PORT_RULE,
                    saved.via());
        }
        return new Node(member, route, name);
    }

    /** Completes a node that is known only by its name and address. */
    private Found identified(Node node) {
        if (!node.member().id().isEmpty()) {
            return new Found(node, List.of());
        }
        return processOf(node)
                .flatMap(agent -> Attempt.of(() -> {
                    int port = agent.settings().httpsPort();
                    Endpoint api = node.route().endpoint();
                    return found(
                            agent,
                            port > 0 && node.route().origin() == Route.Origin.PORT_RULE
                                    ? new Endpoint(true, api.host(), port)
                                    : api,
                            node.member().address());
                }))
                // The name may be mistyped, and then the address tells.
                .or(() -> servedAt(node.route().endpoint(), List.of())
                        .filter(found -> !found.node.member().id().isEmpty()))
                .orElse(new Found(node, List.of()));
    }

    /** An agent is known by its process having the certificate that the address serves. One that is not found is called by its address. */
    private Optional<Found> servedAt(Endpoint address, List<NodePattern> names) {
        TlsEndpoint port = TlsEndpoint.of(address, cluster.saved().serverName())
                .through(cluster.hosts().tunnel(cluster.saved().via()));
        return Attempt.of(() -> new TlsProbe(cluster.timeout(), Cancellation.never())
                        .certificates(port)
                        .leaf())
                .map(leaf -> logins(names, address.host())
                        .flatMap(login ->
                                Attempt.of(() -> onHost(login, address, leaf)).orElse(Optional.empty()).stream())
                        .findFirst()
                        .orElseGet(() -> new Found(
                                reached(Member.named(address.host(), address.host()), address, address.host()),
                                List.of())));
    }

    private Optional<Found> onHost(HostLogin login, Endpoint address, Cert leaf) {
        List<AgentProcess> matching = AgentProcess.on(cluster.hosts().hosts().open(login)).stream()
                .filter(agent -> agent.has(leaf))
                .toList();
        return matching.size() == 1 ? Optional.of(found(matching.get(0), address, address.host())) : Optional.empty();
    }

    private Found found(AgentProcess agent, Endpoint api, String address) {
        Member member = agent.asMember(address);
        return new Found(reached(member, api, member.name()), agent.peers());
    }

    private Stream<HostLogin> logins(List<NodePattern> names, String address) {
        return cluster.hosts().rules().stream()
                .flatMap(rule -> {
                    Stream<String> candidates = rule.ssh() != null && rule.ssh().contains("{node}")
                            ? Stream.concat(names.stream(), rule.nodes().stream())
                                    .map(pattern -> pattern.text().replaceFirst(".*/", ""))
                                    .filter(NodeTemplate::isPlain)
                            : Stream.of("node");
                    return candidates
                            .filter(name -> NodeTemplate.isPlain(address))
                            .map(name -> rule.login(name, address));
                })
                .distinct();
    }

    private Optional<Found> withPeers(Node server) {
        return processOf(server).flatMap(agent -> Attempt.of(() -> new Found(server, agent.peers())));
    }

    /** A machine may run an agent of that name for another cluster too. */
    private Optional<AgentProcess> processOf(Node node) {
        String id = node.member().id();
        return Optional.of(node)
                .filter(cluster.hosts()::covers)
                .flatMap(any -> Attempt.of(() -> AgentProcess.on(cluster.hosts().open(node))))
                .map(agents -> agents.stream()
                        .filter(each -> each.name().equals(node.name())
                                && (id.isEmpty() || each.asMember("").id().equals(id)))
                        .toList())
                .filter(agents -> agents.size() == 1)
                .map(agents -> agents.get(0));
    }
}
