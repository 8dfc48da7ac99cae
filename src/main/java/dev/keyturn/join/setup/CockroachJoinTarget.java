package dev.keyturn.join.setup;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cockroach.CertFile;
import dev.keyturn.cockroach.CockroachNode;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.cockroach.LoadedCertFile;
import dev.keyturn.cockroach.NodeIdentity;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRequest;
import dev.keyturn.join.token.JoinTerms;
import dev.keyturn.join.token.TrustedCas;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** Admits nodes to a CockroachDB cluster. Nothing is written to it, and it need not be initialised or even reachable. */
public final class CockroachJoinTarget implements JoinTarget {
    public static final String FULL_CONTROL = "A CockroachDB node certificate is full control of the database.";

    private static final int MOST_PEERS = 5;

    private final CockroachCluster cluster;
    private final Authorities authorities;
    private final Clock clock;
    private final Duration timeout;
    private CockroachCluster.@Nullable Discovery discovery;
    private @Nullable PortSample sample;

    public CockroachJoinTarget(CockroachCluster cluster, Authorities authorities, Clock clock, Duration timeout) {
        this.cluster = cluster;
        this.authorities = authorities;
        this.clock = clock;
        this.timeout = timeout;
    }

    @Override
    public JoinTerms examine(JoinRequest request) {
        if (!request.node().isEmpty()) {
            throw new BadInputException(
                    "a CockroachDB node has no name of its own", "leave the node's name out (--node)");
        }
        if (request.server()) {
            throw new BadInputException(
                    "--server is for Consul", "every CockroachDB node is a server already; leave it out");
        }
        if (request.hosts().get(0).startsWith("*")) {
            throw new BadInputException(
                    "the first name is the one that the node advertises, and cannot be a wildcard",
                    "put the node's own name first");
        }
        TrustedCas trust = trust().orElseGet(this::fromPorts);
        List<Cert> bundle = trust.bundle();
        List<String> warnings = new ArrayList<>(List.of(FULL_CONTROL));
        Authority signer = trust.signer(authorities, cluster.saved().name(), clock.instant(), "");
        warnings.addAll(trust.doubts());
        List<String> peers = !request.peers().isEmpty()
                ? request.peers()
                : found().nodes().stream()
                        .map(CockroachNode::address)
                        .filter(each -> !each.isEmpty())
                        .limit(MOST_PEERS)
                        .toList();
        if (peers.isEmpty()) {
            peers = cluster.saved().addresses().stream()
                    .map(each -> new Endpoint(true, each.host(), CockroachProfiles.USUAL_PORT).authority())
                    .distinct()
                    .toList();
            warnings.add("The cluster " + (found().awaitsInit() ? "is not initialised" : "did not answer")
                    + ", so the start command assumes that its nodes listen on port " + CockroachProfiles.USUAL_PORT
                    + ".");
        }
        if (has(CertFile.CLIENT_CA)) {
            warnings.add(
                    "The nodes have a separate CA for clients. The new one also needs ca-client.crt and client.node.crt, which Keyturn does not make.");
        }
        if (has(CertFile.TENANT_CA)) {
            warnings.add(
                    "The nodes have a CA for tenants. Copy ca-client-tenant.crt from one of them to the new one, or tenants' SQL servers cannot reach it.");
        }
        // A handshake verifies nothing, so only a certificate from the cluster's CA may lend its subject.
        List<Cert> served = sample().handshakes().stream()
                .filter(port -> PathBuilder.leadsTo(port.chain(), bundle))
                .map(Handshake::leaf)
                .toList();
        CertificateProfile profile = identity().profile(request.hosts(), served);
        warnings.addAll(request.checkSigner(signer, profile, clock.instant()));
        identity().unreadFlagsWarning(served).ifPresent(warnings::add);
        if (cluster.saved().hasLogin() && found().loginFailure() != null) {
            warnings.add(
                    "The saved login did not work, so the start command lacks any --cluster-name or identity flags that the nodes have.");
        }
        acceptedIssuers().stream()
                .filter(name -> namesOnlyOwnCas())
                .filter(name -> bundle.stream().noneMatch(each -> each.subject().equals(name)))
                .forEach(
                        name -> warnings.add(
                                "The nodes also trust '" + Certificates.shortName(name)
                                        + "', of which Keyturn has no copy. Add it to the cluster's CA file, or the new node will not."));
        return new JoinTerms(
                JoinTerms.Kind.COCKROACH, "", profile, trust, peers, identity().flags(), "", false, warnings);
    }

    @Override
    public Optional<TrustedCas> trust() {
        List<CockroachNode> asked = found().nodes().stream().limit(MOST_PEERS).toList();
        List<List<Cert>> loaded = FanOut.flatMap(asked, node -> loaded(node, CertFile.CA)).stream()
                .map(LoadedCertFile::certificates)
                .filter(file -> !file.isEmpty())
                .toList();
        if (loaded.isEmpty()) {
            return sample().handshakes().isEmpty() ? Optional.empty() : Optional.of(fromPorts());
        }
        List<Cert> bundle = loaded.stream().flatMap(List::stream).distinct().toList();
        List<Cert> common = new ArrayList<>(bundle);
        loaded.forEach(common::retainAll);
        return Optional.of(TrustedCas.of(bundle, common));
    }

    @Override
    public Extras equip(JoinRecord token, JoinRecord.Use use, String folder) {
        String host = token.request().hosts().get(0);
        return new Extras(
                Map.of(),
                CockroachProfiles.startCommand(
                        folder,
                        "",
                        host.contains(":") ? "[" + host + "]" : host,
                        token.terms().peers(),
                        token.terms().flags()));
    }

    @Override
    public Optional<String> member(JoinRecord token) {
        Cert leaf = token.certificate().orElseThrow();
        if (!found().awaitsInit()) {
            found().requireConnected();
        }
        for (CockroachNode node : found().nodes()) {
            if (leaf.names(node.host())
                    && loaded(node, CertFile.NODE).stream()
                            .anyMatch(file -> file.certificates().isEmpty()
                                    ? file.descriptions().stream().anyMatch(each -> each.fits(leaf))
                                    : file.certificates().contains(leaf))) {
                return Optional.of(node.name());
            }
        }
        // Without an administrator's login, only the node itself can tell.
        Stream<Endpoint> listed = found().nodes().stream()
                .filter(node -> leaf.names(node.host()) && !node.httpAddress().isEmpty())
                .map(node -> Endpoint.hostAndPort(node.httpAddress()));
        Stream<Endpoint> likely = cluster.saved().addresses().stream()
                .map(each -> new Endpoint(true, token.request().hosts().get(0), each.port()));
        return Stream.concat(listed, likely)
                .distinct()
                .flatMap(address -> cluster.nodeServing(leaf, address).stream())
                .findFirst()
                .map(id -> "n" + id);
    }

    @Override
    public List<String> sharedNames() {
        return sample().sharedNames();
    }

    /** The saved CA is the one of the HTTP port, which may be a web UI's and nothing to the nodes. */
    private TrustedCas fromPorts() {
        List<Cert> saved = Certificates.split(cluster.saved().caPem()).stream()
                .filter(each -> !has(CertFile.UI) || acceptedIssuers().contains(each.subject()))
                .toList();
        return sample().trust(saved, authorities.all(), namesOnlyOwnCas(), clock.instant());
    }

    private Set<X500Principal> acceptedIssuers() {
        return has(CertFile.CLIENT_CA) ? Set.of() : sample().acceptedIssuers();
    }

    /** A port also names the CA of tenants, which must not get into the new node's ca.crt. */
    private boolean namesOnlyOwnCas() {
        return !has(CertFile.CLIENT_CA) && !has(CertFile.TENANT_CA);
    }

    /** Returns the newest node's identity, since a dead one stays listed with the flags that it last had. */
    private NodeIdentity identity() {
        return found().nodes().stream()
                .map(CockroachNode::identity)
                .filter(NodeIdentity::known)
                .reduce((older, newer) -> newer)
                .orElse(NodeIdentity.UNKNOWN);
    }

    private boolean has(CertFile file) {
        return found().nodes().stream().anyMatch(node -> node.expiries().containsKey(file.fileName()));
    }

    private List<LoadedCertFile> loaded(CockroachNode node, CertFile file) {
        if (!cluster.saved().hasLogin() || found().loginFailure() != null) {
            return List.of();
        }
        List<LoadedCertFile> all = Attempt.of(() -> cluster.loaded(node)).orElse(List.of());
        return all.stream().filter(each -> each.file() == file).toList();
    }

    private PortSample sample() {
        if (sample == null) {
            sample = PortSample.of(
                    found().nodes().stream()
                            .flatMap(node -> TlsEndpoint.parse(node.sqlAddress(), TlsEndpoint.Preamble.POSTGRES)
                                    .map(port -> cluster.port(node, port))
                                    .stream()),
                    timeout);
        }
        return sample;
    }

    private CockroachCluster.Discovery found() {
        if (discovery == null) {
            discovery = cluster.discover();
        }
        return discovery;
    }

    @Override
    public void close() {
        cluster.close();
    }
}
