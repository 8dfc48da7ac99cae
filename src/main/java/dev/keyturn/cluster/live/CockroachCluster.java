package dev.keyturn.cluster.live;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.route.StolenNodes;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.cockroach.CockroachApi;
import dev.keyturn.cockroach.CockroachNode;
import dev.keyturn.cockroach.LoadedCertFile;
import dev.keyturn.cockroach.NodeMetrics;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.Tunnel;
import dev.keyturn.net.http.HttpClientFactory;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.net.tls.PeerCheck;
import dev.keyturn.net.tls.TrustedRoots;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Gives live access to a saved CockroachDB cluster. A session that it starts with a password ends when it is closed. */
public final class CockroachCluster implements LiveCluster {
    /** This is the source of the problem that a failed login causes. */
    public static final String LOGIN = "login";

    private final SavedCockroach saved;
    private final HttpClientFactory dialer;
    private final TrustedRoots roots;
    private final HostAccess hosts;
    private final NodeMemory memory;
    private final List<CockroachApi> addresses;
    private volatile @Nullable CockroachApi signedIn;
    private volatile Secret cookie = Secret.of("");

    /**
     * Holds the nodes that could be found.
     *
     * @param gauges the gauges of the addresses that answered
     * @param failures why the other addresses did not answer
     * @param loginFailure why the login could not list the nodes, in which case only the addresses' own are known
     */
    public record Discovery(
            List<CockroachNode> nodes,
            Map<Endpoint, NodeMetrics> gauges,
            Map<Endpoint, KeyturnException> failures,
            @Nullable KeyturnException loginFailure) {
        public String version() {
            return gauges.values().stream()
                    .map(NodeMetrics::version)
                    .findFirst()
                    .orElse("");
        }

        /** Returns nothing unless one of the addresses led to that node. */
        public Optional<NodeMetrics> gaugesOf(CockroachNode node) {
            return gauges.values().stream()
                    .filter(each -> each.nodeId() == node.id())
                    .findFirst();
        }

        /** Returns whether a login has listed the nodes. */
        public boolean isComplete(SavedCockroach cluster) {
            return cluster.hasLogin() && loginFailure == null && !gauges.isEmpty();
        }
        /** Returns how many live nodes the cluster counts beyond those that were found. */
        int unseen() {
            int live = gauges.values().stream()
                    .mapToInt(NodeMetrics::liveNodes)
                    .max()
                    .orElse(0);
            return Math.max(0, live - nodes.size());
        }

        /** Tells whether nodes answered over verified TLS, and all of them wait for {@code cockroach init}. */
        public boolean awaitsInit() {
            return gauges.isEmpty()
                    && failures.values().stream().anyMatch(each -> each.code() == ErrorCode.NOT_INITIALISED);
        }

        /** Throws the named failure unless an address answered and any login worked. */
        public Discovery requireConnected() {
            if (gauges.isEmpty()) {
                throw FailoverTransport.mostTelling(failures.values());
            }
            if (loginFailure != null) {
                throw loginFailure;
            }
            return this;
        }

        public List<NotChecked> problems() {
            List<NotChecked> problems = new ArrayList<>();
            failures.forEach(
                    (address, failure) -> problems.add(new NotChecked(address.authority(), failure.messageAndHint())));
            if (loginFailure != null) {
                problems.add(new NotChecked(LOGIN, loginFailure.messageAndHint()));
            }
            if (unseen() > 0) {
                problems.add(new NotChecked(
                        "nodes",
                        PlainText.count(unseen(), "more live node")
                                + " cannot be found without a login; add one, or each node's address"));
            }
            return problems;
        }
    }

    public CockroachCluster(SavedCockroach saved, Duration timeout, HostAccess hosts, NodeMemory memory) {
        this.memory = memory;
        this.saved = saved;
        this.hosts = hosts;
        this.dialer = new HttpClientFactory(null, timeout);
        this.roots = TrustedRoots.of(Certificates.fromPem(saved.caPem()));
        this.addresses = saved.addresses().stream()
                .map(address -> at(address, CockroachApi.check(roots, address, saved.serverName())))
                .toList();
    }

    public SavedCockroach saved() {
        return saved;
    }

    @Override
    public <R> R match(Function<ConsulCluster, R> consul, Function<CockroachCluster, R> cockroach) {
        return cockroach.apply(this);
    }

    public NodeMemory memory() {
        return memory;
    }

    public HostAccess hosts() {
        return hosts;
    }

    /** Returns the way to the node's HTTP port, where its host access gives one. */
    public Optional<Route> route(CockroachNode node) {
        return hosts.route(NodeAddress.of(node), SavedCockroach.HTTP_PORT);
    }

    /** Returns a port of that node, by the way that leads to it. */
    public TlsEndpoint port(CockroachNode node, TlsEndpoint port) {
        return port.through(tunnelTo(node));
    }

    public Discovery discover() {
        return discover(false);
    }

    /** A node whose certificate has expired describes itself too. It is sent no login. */
    public Discovery discoverEvenIfExpired() {
        return discover(true);
    }

    /** Tells whether the node takes SQL clients, and returns nothing if its HTTP port cannot be asked. */
    public Optional<Boolean> isReady(TlsEndpoint http) {
        return Attempt.of(() ->
                at(http.address(), http.tunnel(), fromOwnCa(http.address())).isReady());
    }

    /** Tells whether the node works, but for an HTTP API that only a restart brings back. */
    public boolean hasStaleGateway(TlsEndpoint http) {
        return Attempt.of(() -> at(http.address(), http.tunnel(), fromOwnCa(http.address()))
                        .hasStaleGateway())
                .orElse(false);
    }
    /** Tells whether the node's HTTP port answers, over the way that leads to it. */
    public boolean answers(CockroachNode node, Endpoint http) {
        return Attempt.of(() -> at(http, tunnelTo(node), fromOwnCa(http)).gauges())
                .isPresent();
    }

    private @Nullable Tunnel tunnelTo(CockroachNode node) {
        NodeId id = NodeAddress.of(node).id();
        if (hosts.stolen().has(id)) {
            return HostAccess.refusing(StolenNodes.refusal(id));
        }
        Optional<Route> own = route(node);
        return hosts.tunnel(own.isPresent() ? own.get().ssh() : saved.via());
    }

    /** The certificate may have expired, so this check serves only calls that carry no credential. */
    private PeerCheck fromOwnCa(Endpoint address) {
        return chain -> roots.verifyEvenIfExpired(chain, address.authority());
    }

    /** Opens one of the cluster's own addresses. */
    private CockroachApi at(Endpoint address, PeerCheck check) {
        return new CockroachApi(dialer.peer(address, saved.serverName(), check, hosts.tunnel(saved.via())));
    }

    /** Opens a node's own port, to which the cluster's server name does not apply. */
    private CockroachApi at(Endpoint address, @Nullable Tunnel tunnel, PeerCheck check) {
        return new CockroachApi(dialer.peer(address, null, check, tunnel));
    }

    private CockroachApi evenIfExpired(Endpoint address) {
        return at(address, chain -> {
            fromOwnCa(address).verify(chain);
            TrustedRoots.requireName(chain, address, saved.serverName());
        });
    }

    private Discovery discover(boolean evenIfExpired) {
        Map<Endpoint, NodeMetrics> gauges =
                new ConcurrentSkipListMap<>(Comparator.comparing(saved.addresses()::indexOf));
        Map<Endpoint, KeyturnException> failures = FanOut.failures(saved.addresses(), address -> {
            CockroachApi api = evenIfExpired
                    ? evenIfExpired(address)
                    : addresses.get(saved.addresses().indexOf(address));
            gauges.put(address, api.gauges());
        });
        Map<Integer, CockroachNode> nodes = new TreeMap<>();
        KeyturnException loginFailure = null;
        for (CockroachApi address : addresses) {
            if (saved.hasLogin() && nodes.isEmpty() && gauges.containsKey(address.endpoint())) {
                try {
                    cookie = saved.user() == null
                            ? requireNonNull(saved.cookie())
                            : cookie.isEmpty() ? address.login(saved.user(), requireNonNull(saved.password())) : cookie;
                    signedIn = address;
                    address.nodes(cookie).forEach(node -> nodes.put(node.id(), node));
                    loginFailure = null;
                } catch (KeyturnException e) {
                    loginFailure = e;
                }
            }
        }
        // With a list of the nodes, an address is taken for one's own only if there is no other: it may be a load
        // balancer.
        gauges.forEach((address, own) -> nodes.merge(
                own.nodeId(),
                CockroachNode.of(own, address),
                (listed, reached) -> listed.httpAddress().isEmpty() ? listed.reachedAt(address, own) : listed));
        Discovery found = new Discovery(List.copyOf(nodes.values()), gauges, failures, loginFailure);
        memory.sawNodes(found.nodes(), found.isComplete(saved));
        return found;
    }

    /** Returns the ID of the node that serves exactly this certificate at this HTTP address, once it is part of a cluster. */
    public Optional<Integer> nodeServing(Cert leaf, Endpoint address) {
        return gaugesOf(leaf, address, hosts.tunnel(saved.via()))
                .map(NodeMetrics::nodeId)
                .filter(id -> id > 0);
    }

    /** Reads the node's gauges as they are now, from the port that serves this certificate. Those in the list of nodes are seconds behind. */
    public Optional<NodeMetrics> gaugesNow(CockroachNode node, Cert leaf, TlsEndpoint http) {
        return gaugesOf(leaf, http.address(), tunnelTo(node)).filter(gauges -> gauges.nodeId() == node.id());
    }

    private Optional<NodeMetrics> gaugesOf(Cert leaf, Endpoint address, @Nullable Tunnel tunnel) {
        PeerCheck check = chain -> {
            if (!Cert.of(chain.get(0)).equals(leaf)) {
                throw new ConnectionException(
                        ErrorCode.WRONG_NAME, address.authority() + " serves another certificate", "", chain);
            }
        };
        return Attempt.of(() -> at(address, tunnel, check).gauges());
    }

    /** The caller must have run a {@link #discover} in which the login worked. */
    public List<LoadedCertFile> loaded(CockroachNode node) {
        return requireNonNull(signedIn).certificates(node.id(), cookie);
    }

    @Override
    public void close() {
        CockroachApi address = signedIn;
        if (address != null && saved.user() != null) {
            try {
                address.logout(cookie);
            } catch (KeyturnException e) {
                Logger.getLogger(CockroachCluster.class.getName())
                        .log(Level.INFO, "a session stays until it expires", e);
            }
        }
        dialer.close();
        hosts.close();
        memory.save();
    }
}
