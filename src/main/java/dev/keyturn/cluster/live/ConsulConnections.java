package dev.keyturn.cluster.live;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.route.Routes;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.agent.AgentApi;
import dev.keyturn.consul.catalog.CatalogApi;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.ConsulHttp;
import dev.keyturn.consul.client.TokenSupplier;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.consul.tls.ConsulTlsChecks;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.http.HttpClientFactory;
import dev.keyturn.net.http.HttpPeer;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.net.tls.PeerCheck;
import dev.keyturn.net.tls.TrustedRoots;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Preferences;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps the verified connections to a cluster's addresses and agents, each with the credential that it may be shown. */
public final class ConsulConnections implements AutoCloseable {

    final SavedConsul saved;
    final TemporaryTokenLedger loans;
    final NodeMemory knownNodes;
    final Duration timeout;
    final TokenSupplier credential;
    final HostAccess hosts;
    final List<ConsulHttp> addresses;
    final FailoverTransport servers;
    final Datacenters datacenters;
    final Duration patience;
    final RequestCache memory = new RequestCache();
    final OutageNotifier outage = new OutageNotifier();
    final Rosters rosters = new Rosters();

    private final WriteObserver writes;
    private final HttpClientFactory dialer;
    private final TrustedRoots fileCa;
    private final Map<String, ConsulHttp> agents = new ConcurrentHashMap<>();
    private final Map<String, List<X509Certificate>> connectRoots = new ConcurrentHashMap<>();
    private final Map<Endpoint, AgentInfo> described = new ConcurrentHashMap<>();
    private @Nullable Routes routes;
    volatile boolean mayLackLeader;

    /** Makes no call yet. A call keeps trying for as long as the patience while no address answers or there is no leader. */
    public ConsulConnections(
            SavedConsul saved,
            TokenSupplier credential,
            Duration timeout,
            Duration patience,
            WriteObserver writes,
            HostAccess hosts,
            Preferences preferences) {
        this.loans = new TemporaryTokenLedger(preferences);
        this.knownNodes = new NodeMemory(preferences, saved);
        this.timeout = timeout;
        this.saved = saved;
        this.credential = credential;

        this.patience = patience;
        this.writes = writes;
        this.hosts = hosts;
        this.dialer = new HttpClientFactory(saved.clientCertificate(), timeout);
        this.fileCa = TrustedRoots.of(Certificates.fromPem(saved.caPem()));
        this.addresses = saved.addresses().stream()
                .map(address -> at(address, guarded(named(address), serverProofAt(address)), credential))
                .toList();
        this.servers = new FailoverTransport(addresses, patience, outage);
        this.datacenters = new Datacenters(servers);
    }

    ConsulHttp to(Node node) {
        hosts.stolen().refuse(node.id());
        Route route = node.route();
        if (route.origin() == Route.Origin.CLUSTER_ADDRESS) {
            return addresses.get(saved.addresses().indexOf(route.endpoint()));
        }
        hosts.requireRoute(node);
        Member member = node.member();
        String domain = routes().domain();
        return agents.computeIfAbsent(node.id() + " " + route.describe(), key -> {
            // Every agent's certificate names its own loopback, so that address shows nothing.
            Endpoint named = route.origin() == Route.Origin.ON_HOST && route.ssh() != null
                    ? new Endpoint(true, member.address(), route.endpoint().port())
                    : route.endpoint();
            PeerCheck check =
                    ConsulTlsChecks.agent(fileCa, () -> connectRoots(member.datacenter()), member, named, domain);
            if (canProveServer(node)) {
                Predicate<X509Certificate> proof =
                        leaf -> ConsulTlsChecks.provesServer(leaf, member.datacenter(), domain);
                check = guarded(check, serverProof(route.endpoint(), proof));
            }
            HttpPeer peer = dialer.peer(route.endpoint(), null, check, hosts.tunnel(route.ssh()));
            return new ConsulHttp(peer, canProveServer(node) ? credential : forClients(), writes);
        });
    }

    /** Only gossip says that a node is a server, and a route without TLS has no way to prove that. */
    static boolean canProveServer(Node node) {
        return node.member().server()
                && (node.route().endpoint().tls() || node.route().origin() == Route.Origin.CLUSTER_ADDRESS);
    }

    /** Throws if the address could not be sent the management token once there is a weaker one. One that cannot be asked passes. */
    void requireServerAt(Endpoint address) {
        PeerCheck check = chain -> {
            named(address).verify(chain);
            serverProofAt(address).verify(chain);
        };
        try {
            if (!new AgentApi(at(address, check, forClients())).isServer()) {
                throw isClient(address);
            }
        } catch (ConnectionException | ConsulException e) {
            if (e.code() == ErrorCode.ADDRESS_IS_CLIENT) {
                throw e;
            }
        }
    }

    synchronized Routes routes() {
        if (routes == null) {
            ConsulHttp answering = servers.lastAnswering();
            try {
                if (mayLackLeader) {
                    new AgentApi(answering).requireLeader();
                }
                routes = new Routes(saved, hosts, answering.endpoint(), new AgentApi(answering).self());
            } catch (ConsulException | ConnectionException e) {
                return new Routes(saved, hosts, answering.endpoint(), null);
            }
        }
        return routes;
    }

    private TokenSupplier forClients() {
        return new TokenSupplier() {
            @Override
            public Secret get() {
                Secret weak = credential.weaker();
                return weak.isEmpty() ? credential.get() : weak;
            }

            @Override
            public boolean renew(Secret refused) {
                return credential.weaker().isEmpty()
                        ? credential.renew(refused)
                        : !credential.weaker().equals(refused);
            }
        };
    }

    private ConsulHttp at(Endpoint address, PeerCheck check, TokenSupplier shown) {
        return new ConsulHttp(
                dialer.peer(address, saved.serverName(), check, hosts.tunnel(saved.via())), shown, writes);
    }

    /** A client could claim in gossip to be a server, so this check also asks its certificate for proof. */
    private PeerCheck guarded(PeerCheck check, PeerCheck proof) {
        return chain -> {
            check.verify(chain);
            if (!credential.weaker().isEmpty()) {
                proof.verify(chain);
            }
        };
    }

    private PeerCheck named(Endpoint address) {
        return ConsulTlsChecks.namedAddress(fileCa, address, saved.serverName());
    }

    private PeerCheck serverProofAt(Endpoint address) {
        return serverProof(address, leaf -> isServerAt(address, leaf));
    }

    /** A cluster with a domain of its own is asked for that first, with the token that any agent may see. */
    private boolean isServerAt(Endpoint address, X509Certificate leaf) {
        if (ConsulTlsChecks.provesServer(leaf)) {
            return true;
        }
        AgentInfo self = described.get(address);
        if (self == null) {
            self = new AgentApi(at(address, named(address), forClients())).self();
            described.put(address, self);
        }
        return ConsulTlsChecks.provesServer(leaf, self.datacenter(), self.domain());
    }

    private static PeerCheck serverProof(Endpoint address, Predicate<X509Certificate> proof) {
        return chain -> {
            X509Certificate leaf = chain.get(0);
            if (ConsulTlsChecks.isClient(leaf)) {
                throw isClient(address);
            }
            if (!proof.test(leaf)) {
                throw new ConnectionException(
                        ErrorCode.ADDRESS_IS_CLIENT,
                        address.authority()
                                + " does not prove that it is a server, and so is not to see the management token: its certificate is for "
                                + Cert.of(leaf).hosts(),
                        "give a server's HTTPS certificate the name server.<datacenter>.<domain>, or use one token for all agents ('keyturn cluster update --no-agent-token')",
                        List.of());
            }
        };
    }

    private static ConnectionException isClient(Endpoint address) {
        return new ConnectionException(
                ErrorCode.ADDRESS_IS_CLIENT,
                address.authority() + " is a client agent, which is not to see the management token",
                "give only servers' addresses for a cluster that has a token for its clients",
                List.of());
    }

    private List<X509Certificate> connectRoots(String datacenter) {
        if (!connectRoots.containsKey(datacenter)) {
            List<Cert> anchors = new CatalogApi(servers).connectCa(datacenter).anchors();
            connectRoots.put(
                    datacenter,
                    anchors.stream().flatMap(root -> root.standard().stream()).toList());
        }
        return connectRoots.getOrDefault(datacenter, List.of());
    }

    @Override
    public void close() {
        dialer.close();
        hosts.close();
        knownNodes.save();
    }
}
