package dev.keyturn.cluster;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.consul.AclApi;
import dev.keyturn.consul.AgentApi;
import dev.keyturn.consul.AgentInfo;
import dev.keyturn.consul.CatalogApi;
import dev.keyturn.consul.CatalogEdits;
import dev.keyturn.consul.ConsulException;
import dev.keyturn.consul.ConsulHttp;
import dev.keyturn.consul.ConsulPeers;
import dev.keyturn.consul.KvApi;
import dev.keyturn.consul.Member;
import dev.keyturn.consul.Permission;
import dev.keyturn.net.ConnectionException;
import dev.keyturn.net.Dialer;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.TrustedRoots;
import dev.keyturn.pki.Certificates;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Live access to a saved cluster. Opening one makes no call; it is safe for many threads. */
public final class ConsulCluster implements AutoCloseable {
    private final SavedCluster saved;
    private final Supplier<Secret> credential;
    private final WriteObserver writes;
    private final HostAccess hosts;
    private final Dialer dialer;
    private final TrustedRoots fileCa;
    private final List<ConsulHttp> addresses;
    private final FailOver servers;
    private final Map<String, AgentApi> agents = new ConcurrentHashMap<>();
    private @Nullable Routes routes;
    private @Nullable List<X509Certificate> connectRoots;

    /**
     * Prepares the connections.
     *
     * @param credential asked at every call, because a rotation of Keyturn's own token changes it
     * @param patience how long a call keeps trying while no address answers or there is no leader
     */
    public ConsulCluster(
            SavedCluster saved,
            Supplier<Secret> credential,
            Duration timeout,
            Duration patience,
            WriteObserver writes,
            HostAccess hosts) {
        this.hosts = hosts;
        this.saved = saved;
        this.credential = credential;
        this.writes = writes;
        this.dialer = new Dialer(saved.clientCertificate(), timeout);
        this.fileCa = TrustedRoots.of(Certificates.fromPem(saved.caPem()));
        this.addresses = saved.addresses().stream()
                .map(address -> new ConsulHttp(
                        dialer.peer(
                                address,
                                saved.serverName(),
                                ConsulPeers.namedAddress(fileCa, address, saved.serverName())),
                        credential,
                        writes))
                .toList();
        this.servers = new FailOver(addresses, patience);
    }

    public String name() {
        return saved.name();
    }

    public SavedCluster saved() {
        return saved;
    }

    public Secret credential() {
        return credential.get();
    }

    public ClusterIdentity identity() {
        return ClusterIdentity.read(servers);
    }

    public AclApi acl() {
        return new AclApi(servers);
    }

    public CatalogApi catalog() {
        return new CatalogApi(servers);
    }

    /** For questions that are better left unanswered than waited for. */
    public CatalogApi catalogAtOnce() {
        return new CatalogApi(servers.lastAnswering());
    }

    public CatalogEdits edits() {
        return new CatalogEdits(servers);
    }

    public HostAccess hosts() {
        return hosts;
    }

    public KvApi kv() {
        return new KvApi(servers);
    }

    /** Which of these Keyturn's own token may not do; none where Consul will not say. */
    public List<Permission> lacking(List<Permission> wanted) {
        return acl().allowed(credential(), wanted)
                .map(allowed ->
                        wanted.stream().filter(each -> !allowed.contains(each)).toList())
                .orElse(List.of());
    }

    /** The members that have not left, by name. */
    public List<Node> nodes() {
        return routed(
                catalog().members().stream().filter(member -> !member.left()).toList());
    }

    /** These members, of any datacenter, by name and each with its route. */
    public List<Node> routed(List<Member> members) {
        Routes known = routes();
        return members.stream()
                .sorted(Comparator.comparing(Member::name))
                .map(member -> new Node(member, known.to(member)))
                .toList();
    }

    /** The node's API over verified TLS. Use {@link #agent} before writing to it. */
    public AgentApi api(Node node) {
        Endpoint endpoint = node.route().endpoint();
        if (node.route().origin() == Route.Origin.CLUSTER_ADDRESS) {
            return new AgentApi(addresses.get(saved.addresses().indexOf(endpoint)));
        }
        String domain = routes().domain();
        return agents.computeIfAbsent(
                node.id() + " " + endpoint,
                key -> new AgentApi(new ConsulHttp(
                        dialer.peer(
                                endpoint,
                                null,
                                ConsulPeers.agent(fileCa, this::connectRoots, node.member(), endpoint, domain)),
                        credential,
                        writes)));
    }

    /** Asks who answers on the node's route: agents share certificate names, and a load balancer picks any. */
    public Agent agent(Node node) {
        AgentApi api = api(node);
        AgentInfo info = api.self();
        NodeId answering = new NodeId(info.datacenter(), info.node());
        if (!answering.equals(node.id())) {
            throw new KeyturnException(
                    "wrong-node",
                    api.endpoint().authority() + " is " + answering + ", not " + node.id(),
                    "give its own address: keyturn cluster update --agent-address "
                            + PlainText.shellWord(node.name() + "=HOST:PORT"));
        }
        return new Agent(node, api, info);
    }

    /** Empty if it is down, cannot be reached, or is not the node meant. */
    public Optional<Agent> agentIfReachable(Node node) {
        try {
            return node.member().alive() ? Optional.of(agent(node)) : Optional.empty();
        } catch (KeyturnException e) {
            return Optional.empty();
        }
    }

    /** The agent at the cluster's address, if Keyturn's token may read about it. */
    public Optional<AgentInfo> answeringAgent() {
        return routes().answerer();
    }

    /** Whichever agent last answered at the cluster's address. */
    public AgentApi answering() {
        return new AgentApi(servers.lastAnswering());
    }

    List<ConsulHttp> namedAddresses() {
        return addresses;
    }

    private synchronized Routes routes() {
        if (routes == null) {
            ConsulHttp answering = servers.lastAnswering();
            try {
                routes = new Routes(saved, answering.endpoint(), new AgentApi(answering).self());
            } catch (ConsulException | ConnectionException e) {
                return new Routes(saved, answering.endpoint(), null);
            }
        }
        return routes;
    }

    private synchronized List<X509Certificate> connectRoots() {
        if (connectRoots == null) {
            connectRoots = catalog().connectCa("").anchors().stream()
                    .flatMap(root -> root.standard().stream())
                    .toList();
        }
        return connectRoots;
    }

    @Override
    public void close() {
        dialer.close();
        hosts.close();
    }
}
