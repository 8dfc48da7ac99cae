package dev.keyturn.cert.nodes;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.disk.AgentReload;
import dev.keyturn.cluster.disk.AgentRoster;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentConfigTemplate;
import dev.keyturn.consul.config.AgentSettings;
import dev.keyturn.consul.config.AgentTls;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.host.Host;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.CertificateProfile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The agents of a Consul federation. One that cannot be asked, as when its certificate has expired, is read from its disk and sent SIGHUP. */
public final class ConsulNodes extends ClusterNodes {
    private static final String PURPOSE = "its certificates";

    private final ConsulCluster cluster;

    private final Map<NodeId, Node> nodes = new ConcurrentHashMap<>();
    private volatile boolean outage;

    public ConsulNodes(ConsulCluster cluster, CertTimeouts waits) {
        super(cluster, cluster.saved(), cluster.hosts(), waits);
        this.cluster = cluster;
    }

    public ConsulCluster cluster() {
        return cluster;
    }

    @Override
    public Census census(List<NodePattern> names) {
        AgentRoster roster = AgentRoster.of(cluster, names);
        List<NotChecked> gaps = new ArrayList<>(roster.gap().stream().toList());
        outage = !gaps.isEmpty();
        if (!outage) {
            gaps.addAll(cluster.silentDatacentersNow());
            // Without this right the list is short, and does not say so.
            if (!cluster.may(Permission.read("node", "any-" + UUID.randomUUID()))) {
                gaps.add(new NotChecked("nodes", "Keyturn's token may not read every node"));
            }
        }
        List<CertNode> sites = new ArrayList<>();
        Map<String, String> down = new HashMap<>();
        for (Node node : roster.nodes()) {
            Member member = node.member();
            nodes.put(node.id(), node);
            sites.add(CertNode.listed(node.name(), NodeAddress.of(node), member.id(), member.server(), hosts));
            if (!member.alive()) {
                down.putIfAbsent(
                        node.name(),
                        member.left() ? "it has been stopped, and has left the cluster" : "the agent is down");
            }
        }
        return new Census(sites, down, gaps, List.of());
    }

    @Override
    public Optional<Blocker> blindSpot() {
        // The census names an outage as a gap.
        return outage ? Optional.empty() : cluster.blindSpots().enterpriseBlocker();
    }

    @Override
    public Layout layout(CertNode site) {
        Node node = node(site);
        Agent agent = agentIfItAnswers(node);
        AgentDisk disk = site.byHand() ? null : disk(site);
        AgentDisk.Configuration configuration = disk == null ? null : disk.configuration();
        AgentSettings settings =
                configuration == null ? new AgentSettings(List.of(), List.of()) : configuration.settings();
        UnaryOperator<String> resolve =
                configuration == null ? UnaryOperator.identity() : configuration.process()::resolve;
        AgentTls reported = agent == null ? settings.tls() : agent.info().tls();
        // After a reload that changed a path, the agent still reports the old one.
        AgentTls tls = settings.tls().certificates().isEmpty() ? reported : settings.tls();

        List<CertNode.Port> ports = new ArrayList<>(ports(site));
        Endpoint api = node.route().endpoint();
        int httpsPort = agent == null ? settings.httpsPort() : agent.info().httpsPort();
        if (!api.tls() && httpsPort > 0) {
            TlsEndpoint https = new TlsEndpoint(api.host(), httpsPort, TlsEndpoint.Preamble.NONE, null);
            ports.add(port(node, AgentTls.Port.HTTPS, https));
        }
        reported.grpc(api.host()).ifPresent(grpc -> ports.add(port(node, AgentTls.Port.GRPC, grpc)));
        Map<String, List<AgentTls.Port>> byFile = Stream.of(AgentTls.Port.RPC, AgentTls.Port.HTTPS, AgentTls.Port.GRPC)
                .filter(port -> tls.certificates().containsKey(port) || (agent == null && disk == null))
                .collect(Collectors.groupingBy(
                        port -> tls.certificates().getOrDefault(port, AgentConfigTemplate.CERTIFICATE),
                        LinkedHashMap::new,
                        Collectors.toList()));
        List<Pair> pairs = byFile.entrySet().stream()
                .map(file -> new Pair(
                        file.getValue().contains(AgentTls.Port.RPC) ? CertNode.Role.NODE : CertNode.Role.EXTRA,
                        resolve.apply(file.getKey()),
                        settings.keyFile(file.getValue().get(0)).map(resolve).stream()
                                .toList(),
                        file.getValue().stream().map(AgentTls.Port::word).toList()))
                .toList();
        List<String> authorities = (tls.authorities().isEmpty() ? reported : tls).authorities();
        List<String> caFiles = authorities.stream().map(resolve).toList();
        if (agent != null) {
            return new Layout(ports, pairs, caFiles, agent.info().autoEncrypt(), blockers(agent, disk), false);
        }
        boolean forgets = disk != null && !settings.persistsTokens();
        List<Blocker> blockers = forgets ? List.of(AgentReload.forgetful(site.name(), PURPOSE)) : List.of();
        return new Layout(ports, pairs, caFiles, false, blockers, false);
    }

    @Override
    public List<CertNode.Port> ports(CertNode site) {
        Node node = nodes.get(site.id());
        if (node == null) {
            return List.of();
        }
        List<CertNode.Port> ports = new ArrayList<>();
        node.member().rpc().ifPresent(rpc -> ports.add(port(node, AgentTls.Port.RPC, rpc)));
        apiPort(cluster, node).ifPresent(api -> ports.add(port(node, AgentTls.Port.HTTPS, api)));
        return List.copyOf(ports);
    }

    /** Returns the port on which Keyturn reaches the agent's API, if that speaks TLS. */
    public static Optional<TlsEndpoint> apiPort(ConsulCluster cluster, Node node) {
        Route route = node.route();
        String name =
                route.origin() == Route.Origin.CLUSTER_ADDRESS ? cluster.saved().serverName() : null;
        return Optional.of(route.endpoint()).filter(Endpoint::tls).map(api -> TlsEndpoint.of(api, name));
    }

    private static CertNode.Port port(Node node, AgentTls.Port kind, TlsEndpoint endpoint) {
        return CertNode.Port.of(kind.word(), endpoint, node.route().ssh());
    }

    @Override
    public void prepareReload(CertNode site, Set<ErrorCode> accepted) {
        Agent agent = agentIfItAnswers(node(site));
        if (agent == null) {
            super.prepareReload(site, accepted);
        } else {
            new AgentReload(cluster, agent, disk(site)).requireAccepted(PURPOSE, accepted);
        }
    }

    @Override
    public Consumer<Cancellation> reload(CertNode site) {
        Agent agent = agentIfItAnswers(node(site));
        if (agent == null) {
            return super.reload(site);
        }
        AgentReload reload = new AgentReload(cluster, agent, disk(site));
        List<HealthCheck> before = reload.begin(waits.health(), waits.command());
        return cancellation -> reload.awaitRecovery(before, waits.health(), cancellation);
    }

    @Override
    public String processOf(CertNode site) {
        return disk(site).configuration().process().pid();
    }

    /** Only servers count: a client that is down takes nothing from the others. */
    @Override
    public Map<String, String> troubles() {
        Map<String, String> troubles = new TreeMap<>();
        try {
            if (!cluster.catalog().hasLeader()) {
                return new TreeMap<>(Map.of(WHOLE, "it has no leader"));
            }
            cluster.nodes().stream()
                    .filter(node -> node.member().server() && !node.member().alive())
                    .forEach(node -> troubles.put(node.name(), "the server is down"));
            cluster.silentDatacentersNow().forEach(each -> troubles.put(each.source(), each.message()));

        } catch (KeyturnException e) {
            troubles.put(WHOLE, e.getMessage());
        }
        return troubles;
    }

    @Override
    public Optional<String> endSessions(
            NodePattern stolen, List<CertNode> others, Function<CertificateProfile, CertifiedKey> signer) {
        int ended = 0;
        for (String datacenter : cluster.datacenters()) {
            String name = stolen.text().replaceFirst(".*/", "");
            if (stolen.matches(new NodeId(datacenter, name))) {
                ended += cluster.catalog().endSessions(datacenter, name);
            }
        }
        return Optional.of(
                ended == 0
                        ? stolen + " had no session."
                        : "Ended " + PlainText.count(ended, "session") + " of " + stolen + ".");
    }

    @Override
    public String reloading() {
        return "run 'consul reload'";
    }

    /** Returns the node as the last census had it or, failing that, as the journal does. */
    public Node node(CertNode site) {
        Node counted = nodes.get(site.id());
        if (counted != null) {
            return counted;
        }
        String address = site.machine().address();
        Member member = new Member(
                site.machine().name(), site.identity(), site.id().datacenter(), address, site.server(), true, false, 0);
        for (CertNode.Port port : site.ports()) {
            if (port.word().equals(AgentTls.Port.HTTPS.word())) {
                Endpoint known = new Endpoint(true, port.host(), port.port());
                return new Node(member, new Route(known, Route.Origin.OVERRIDE, port.ssh()), site.name());
            }
        }
        Endpoint usual = new Endpoint(true, address, ConsulForm.HTTPS_PORT);
        return new Node(member, new Route(usual, Route.Origin.PORT_RULE, saved.via()), site.name());
    }

    private @Nullable Agent agentIfItAnswers(Node node) {
        try {
            return askUnlessCutOff(node);
        } catch (ConnectionException e) {
            Logger.getLogger(ConsulNodes.class.getName()).log(Level.INFO, "an agent cannot be asked", e);
            return null;
        }
    }

    private List<Blocker> blockers(Agent agent, @Nullable AgentDisk disk) {
        List<Blocker> blockers = new ArrayList<>(new AgentReload(cluster, agent, disk).blockers(PURPOSE));
        // Whoever reloads a node by hand knows where its checks come from.
        blockers.removeIf(blocker -> disk == null && blocker.code() != ErrorCode.AGENT_WOULD_FORGET);
        Permission right = Permission.write("agent", agent.node().member().name());
        if (disk != null
                && hosts.reloadCommand(NodeAddress.of(agent.node())).isEmpty()
                && !cluster.lackingAt(agent.node(), List.of(right)).isEmpty()) {
            blockers.add(new Blocker(
                    ErrorCode.KEYTURN_LACKS_RIGHTS,
                    "Keyturn's token cannot reload " + agent.name() + ": it lacks " + right,
                    "give it that right, or that host a command that reloads (--reload COMMAND)"));
        }
        return blockers;
    }

    private AgentDisk disk(CertNode site) {
        return new AgentDisk(cluster, node(site));
    }

    @Override
    void hangUp(CertNode site, boolean reallySend) {
        AgentDisk disk = disk(site);
        Host.Program process = disk.configuration().process();
        if (process.pid().isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.CANNOT_RELOAD,
                    "the API of " + site.name() + " cannot be used, and its process was not found",
                    "start it, or give that host a command that reloads it (--reload COMMAND)");
        }
        disk.host().hangUp(process, reallySend);
    }

    @Override
    public boolean takesCredential() {
        return Attempt.of(() -> {
                    cluster.acl().self();
                    return FanOut.failures(
                                    cluster.nodes().stream()
                                            .filter(node -> node.member().server())
                                            .toList(),
                                    cluster::signInAt)
                            .values()
                            .stream()
                            .noneMatch(ConsulException.class::isInstance);
                })
                .orElse(false);
    }

    /** An agent that cannot reach its servers, as with a CA file that has expired, refuses every token. */
    private Agent askUnlessCutOff(Node node) {
        try {
            return cluster.agent(node);
        } catch (ConsulException e) {
            cluster.api(node).requireLeader();
            throw e;
        }
    }
}
