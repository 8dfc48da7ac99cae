package dev.keyturn.cluster.live;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.route.Routes;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.ReplicationApi;
import dev.keyturn.consul.agent.AgentApi;
import dev.keyturn.consul.catalog.CatalogApi;
import dev.keyturn.consul.catalog.CatalogEdits;
import dev.keyturn.consul.client.ConsulHttp;
import dev.keyturn.consul.client.ConsulTransport;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.consul.kv.ClaimApi;
import dev.keyturn.consul.kv.KvApi;
import dev.keyturn.consul.tls.ConnectApi;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.TlsEndpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives live access to a saved cluster: to all of its datacenters that answer, or to one. Opening it makes no call, and it is safe for many threads. */
public final class ConsulCluster implements LiveCluster {
    final ConsulConnections shared;
    private final @Nullable String only;
    private final DatacenterTransport servers;

    /** The view covers all datacenters. */
    public ConsulCluster(ConsulConnections shared) {
        this(shared, null);
    }

    private ConsulCluster(ConsulConnections shared, @Nullable String only) {
        this.shared = shared;
        this.only = only;
        this.servers = through(shared.servers);
    }

    /** Returns a view of one datacenter over the same connections. An empty name means the one at the cluster's address. */
    public ConsulCluster only(String datacenter) {
        return new ConsulCluster(shared, datacenter);
    }

    public ConsulCluster whole() {
        return new ConsulCluster(shared, null);
    }

    /** Returns the view in which a token counts: the whole cluster, or the datacenter of a local token. */
    public ConsulCluster scopeOf(AclToken token, @Nullable String datacenter) {
        return token.isLocal() ? only(requireNonNullElse(datacenter, "")) : whole();
    }

    /** From now on nothing is read twice, in any view of these connections. Only planning may ask for that, since it changes nothing. */
    public void freeze() {
        shared.memory.switchOn();
    }

    public <T> T recall(String key, Supplier<T> question) {
        return shared.memory.recall(key, question);
    }

    public String name() {
        return shared.saved.name();
    }

    public SavedConsul saved() {
        return shared.saved;
    }

    public Secret credential() {
        return shared.credential.get();
    }

    /** Fetches the credential again if it is still this one, and tells whether there is another now. */
    public boolean renewCredential(Secret outdated) {
        return shared.credential.renew(outdated);
    }

    /** Tells whether the node is shown the weaker token, and must not see a management token. */
    public boolean shields(Node node) {
        return !ConsulConnections.canProveServer(node)
                && !shared.credential.weaker().isEmpty();
    }

    public ClusterIdentity identity() {
        return recall("identity", () -> ClusterIdentity.read(shared.servers));
    }

    /** Returns the datacenters that this view covers, with the one at the cluster's address first. */
    public List<String> datacenters() {
        return servers.covered().stream()
                .map(name -> name.isEmpty() ? shared.datacenters.home() : name)
                .toList();
    }

    public boolean isFederated() {
        return shared.datacenters.all().size() > 1;
    }

    /** Returns the datacenters that this view should cover, and that did not answer when they were first asked. */
    public List<NotChecked> silentDatacenters() {
        return only == null ? unchecked(shared.datacenters.silent()) : List.of();
    }

    /** Asks the datacenters again, and returns those that are silent now or were at first. */
    public List<NotChecked> silentDatacentersNow() {
        Set<NotChecked> silent = new LinkedHashSet<>(silentDatacenters());
        if (only == null) {
            silent.addAll(unchecked(shared.datacenters.probe(new ConcurrentSkipListSet<>())));
        }
        return List.copyOf(silent);
    }

    public AclApi acl() {
        return new AclApi(servers);
    }

    public CatalogApi catalog() {
        return new CatalogApi(servers);
    }

    /** Its calls do not wait for an outage to end, which suits questions that may be left unanswered. */
    CatalogApi catalogAtOnce() {
        return new CatalogApi(through(shared.servers.lastAnswering()));
    }

    public CatalogEdits edits() {
        return new CatalogEdits(servers);
    }

    public ConnectApi connect() {
        return new ConnectApi(servers);
    }

    public CoverageGaps blindSpots() {
        return new CoverageGaps(this);
    }

    public ReplicationApi replication() {
        return new ReplicationApi(servers);
    }

    /** Calls about claims never wait for an outage to end. */
    public ClaimApi claims() {
        return new ClaimApi(whole().through(shared.servers.hurried()));
    }

    /** The listener is told in words when calls begin to wait for the servers, and given nothing when they no longer do. */
    public void onOutage(Consumer<Optional<String>> listener) {
        shared.outage.tell(listener);
    }

    @Override
    public <R> R match(Function<ConsulCluster, R> consul, Function<CockroachCluster, R> cockroach) {
        return consul.apply(this);
    }

    public HostAccess hosts() {
        return shared.hosts;
    }

    public NodeMemory memory() {
        return shared.knownNodes;
    }

    /** Returns the limit of each network call. */
    public Duration timeout() {
        return shared.timeout;
    }

    /** From now on each agent is first asked for its leader, since without one it would hold every other question for seconds. */
    public void expectOutage() {
        shared.mayLackLeader = true;
    }

    public KvApi kv() {
        return new KvApi(servers);
    }

    /** Returns the permissions among these that Keyturn lacks, or none where Consul will not say. */
    public List<Permission> lacking(List<Permission> wanted) {
        return lacking(credential(), wanted);
    }

    /** Tells whether Keyturn has the right. It is taken to have it where Consul will not say. */
    public boolean may(Permission right) {
        return lacking(List.of(right)).isEmpty();
    }

    /** Returns the permissions among these that the token which this agent is shown lacks. */
    public List<Permission> lackingAt(Node node, List<Permission> wanted) {
        return lacking(shields(node) ? shared.credential.weaker() : credential(), wanted);
    }

    private List<Permission> lacking(Secret token, List<Permission> wanted) {
        return acl().allowed(token, wanted)
                .map(allowed ->
                        wanted.stream().filter(each -> !allowed.contains(each)).toList())
                .orElse(List.of());
    }

    /** Returns the members that have not left, sorted by datacenter and name. */
    public List<Node> nodes() {
        String key = "nodes " + only;
        Supplier<List<Node>> staying =
                () -> members().stream().filter(node -> !node.member().left()).toList();
        return recall(key, () -> shared.rosters.ask(key, staying));
    }

    /** Returns all members, with those that have left as far as they are still known. */
    public List<Node> members() {
        List<Node> members = new ArrayList<>();
        for (String datacenter : servers.covered()) {
            members.addAll(routed(
                    datacenter.isEmpty() ? catalog().members() : catalog().membersOf(datacenter)));
        }
        memory().sawAgents(requireNonNullElse(only, "all"), members);
        return List.copyOf(members);
    }

    /** Returns these members sorted by name, each with its route. */
    public List<Node> routed(List<Member> members) {
        Routes routes = shared.routes();
        return members.stream()
                .sorted(Comparator.comparing(Member::name))
                .map(member -> new Node(member, routes.to(member), servers.label(member.datacenter(), member.name())))
                .toList();
    }

    /** A name that a node of the first datacenter has means that node. Any other name, and any glob, may match in all. */
    public static List<Node> select(NodePattern pattern, List<Node> nodes) {
        List<Node> matching =
                nodes.stream().filter(node -> pattern.matches(node.id())).toList();
        List<Node> named = matching.stream()
                .filter(node -> node.member().name().equals(pattern.text())
                        && node.id().datacenter().equals(nodes.get(0).id().datacenter()))
                .toList();
        return named.isEmpty() ? matching : named;
    }

    /** Returns the name that {@link Node#name} gives to this node. */
    public String label(NodeId node) {
        return servers.label(node.datacenter(), node.name());
    }

    /** Returns the view of the datacenter that a node's label tells. */
    public ConsulCluster around(String label) {
        return only(servers.locate(label).datacenter());
    }

    /** Returns the node's API over verified TLS. Use {@link #agent} before writing to it. */
    public AgentApi api(Node node) {
        return new AgentApi(shared.to(node));
    }

    /** Throws unless that agent itself knows the token that it is shown. */
    public void signInAt(Node node) {
        new AclApi(shared.to(node)).self();
    }
    /** Asks who answers on the node's route: agents share certificate names, and a load balancer picks any. */
    public Agent agent(Node node) {
        AgentApi api = api(node);
        if (shared.mayLackLeader) {
            api.requireLeader();
        }
        AgentInfo info = recall("agent " + node.id(), api::self);
        NodeId answering = new NodeId(info.datacenter(), info.node());
        if (!answering.equals(node.id())) {
            throw new KeyturnException(
                    ErrorCode.WRONG_NODE,
                    node.route() + " is " + answering + ", not " + node.id(),
                    node.route().origin() == Route.Origin.ON_HOST
                            ? "check that host's destination and API address"
                            : "give its own address: keyturn cluster update --agent-address "
                                    + PlainText.shellWord(node.name() + "=HOST:PORT"));
        }
        return new Agent(node, api, info);
    }

    /** Returns nothing if the agent is down, cannot be reached, or is not the node meant. */
    public Optional<Agent> agentIfReachable(Node node) {
        return node.member().alive() ? Attempt.of(() -> agent(node)) : Optional.empty();
    }

    /** Maps a token's accessor to the agents that use it for requests which bring none. Agents that do not answer are left out. */
    public Map<String, List<Node>> defaultTokens() {
        return recall(
                "default tokens " + only,
                () -> FanOut.successes(nodes(), this::defaultToken).stream()
                        .flatMap(Optional::stream)
                        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList()))));
    }

    private Optional<Map.Entry<String, Node>> defaultToken(Node node) {
        return agentIfReachable(node)
                .flatMap(agent -> agent.api().defaultToken())
                .map(token -> Map.entry(token.accessor(), node));
    }

    /** Returns a port of that node, by the way that leads to its API. */
    public TlsEndpoint port(Node node, TlsEndpoint port) {
        return port.through(shared.hosts.tunnelTo(node));
    }

    /** Returns the agent at the cluster's address, if Keyturn's token may read about it. */
    public Optional<AgentInfo> answeringAgent() {
        return shared.routes().answerer();
    }

    /** Returns whichever agent last answered at the cluster's address. */
    public AgentApi answering() {
        return new AgentApi(shared.servers.lastAnswering());
    }

    /** Throws if an agent that does not prove itself a server answers at one of the cluster's addresses. It is asked with the weaker token, where there is one. */
    public void requireServersAtAddresses() {
        FanOut.forEach(shared.saved.addresses(), shared::requireServerAt);
    }

    private DatacenterTransport through(ConsulTransport transport) {
        return new DatacenterTransport(transport, shared.datacenters, only, this::ownServers, shared.memory);
    }

    private ConsulTransport ownServers() {
        List<ConsulHttp> reached = nodes().stream()
                .filter(node -> node.member().server() && !shields(node))
                .filter(node -> agentIfReachable(node).isPresent())
                .map(shared::to)
                .limit(1)
                .toList();
        if (reached.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.UNREACHABLE,
                    "no server of " + only + " can be reached, and only they write its local tokens",
                    "'keyturn cluster check' shows each one's route"
                            + (shared.credential.weaker().isEmpty()
                                    ? ""
                                    : "; one without TLS cannot prove that it leads to a server"));
        }
        return new FailoverTransport(reached, shared.patience, shared.outage);
    }

    private static List<NotChecked> unchecked(Map<String, KeyturnException> failures) {
        return failures.entrySet().stream()
                .map(each -> new NotChecked(
                        each.getKey(),
                        "the datacenter cannot be asked: " + each.getValue().getMessage()))
                .toList();
    }

    /** Closes the connections, and so every view that shares them. */
    @Override
    public void close() {
        shared.close();
    }
}
