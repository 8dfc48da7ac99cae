package dev.keyturn.cert.nodes;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.disk.CockroachDisk;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cockroach.CertFile;
import dev.keyturn.cockroach.CockroachNode;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.cockroach.KeyPermissionRule;
import dev.keyturn.host.Host;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** CockroachDB's nodes, which have files of fixed names and reload on SIGHUP. */
public final class CockroachNodes implements ClusterNodes {
    private static final String SQL = "SQL";
    private static final String RPC = "RPC";
    private static final String HTTP = "HTTP";

    private final CockroachCluster cluster;
    private final CertTimeouts waits;
    private final Map<String, CockroachNode> nodes = new ConcurrentSkipListMap<>();

    public CockroachNodes(CockroachCluster cluster, CertTimeouts waits) {
        this.cluster = cluster;
        this.waits = waits;
    }

    @Override
    public String name() {
        return cluster.saved().name();
    }

    @Override
    public HostAccess hosts() {
        return cluster.hosts();
    }

    @Override
    public List<Cert> savedRoots() {
        return Certificates.split(cluster.saved().caPem());
    }

    @Override
    public Census census(List<NodePattern> names) {
        CockroachCluster.Discovery found = cluster.discoverEvenIfExpired();
        found.nodes().forEach(node -> nodes.put(node.name(), node));
        boolean listed = cluster.saved().hasLogin()
                && found.loginFailure() == null
                && !found.nodes().isEmpty();
        return new Census(
                found.nodes().stream()
                        .map(node -> CertNode.listed(node.name(), NodeAddress.of(node), node.address(), true, hosts()))
                        .toList(),
                Map.of(),
                listed
                        ? List.of()
                        : found.problems().stream()
                                .filter(problem -> !problem.source().equals("login"))
                                .toList(),
                listed
                        ? List.of()
                        : List.of(
                                "Without a working login, Keyturn cannot see a node that is down, unless its address is one of the cluster's."));
    }

    @Override
    public Layout layout(CertNode site) {
        CockroachNode node = node(site);
        String folder = site.byHand() ? "" : CockroachDisk.read(hosts(), node).folder() + "/";
        Set<String> files = site.byHand()
                ? new TreeSet<>(Set.of(CertFile.NODE.fileName(), CertFile.CA.fileName()))
                : hosts().open(site.machine()).readPublic(List.of(folder)).listing().files().keySet().stream()
                        .map(path -> path.substring(folder.length()))
                        .collect(Collectors.toCollection(TreeSet::new));
        if (site.byHand()) {
            Stream.of(CertFile.UI, CertFile.TENANT_CA)
                    .map(CertFile::fileName)
                    .filter(node.expiries()::containsKey)
                    .forEach(files::add);
        }
        boolean web = files.contains(CertFile.UI.fileName());
        List<Pair> pairs = new ArrayList<>(List.of(pair(
                CertNode.Role.NODE,
                folder + CertFile.NODE.fileName(),
                web ? List.of(SQL, RPC) : List.of(SQL, RPC, HTTP))));
        if (web) {
            pairs.add(pair(CertNode.Role.EXTRA, folder + CertFile.UI.fileName(), List.of(HTTP)));
        }
        files.stream()
                .filter(name -> name.matches("client\\..+\\.crt"))
                .forEach(name -> pairs.add(pair(
                        name.equals(CertFile.NODE_CLIENT.fileName()) ? CertNode.Role.EXTRA : CertNode.Role.CLIENT,
                        folder + name,
                        List.of())));
        return new Layout(
                ports(site),
                pairs,
                Stream.of(CertFile.values())
                        .filter(file -> file.isAuthority() && files.contains(file.fileName()))
                        .map(file -> folder + file.fileName())
                        .toList(),
                false,
                List.of(),
                site.byHand() && node.expiries().containsKey(CertFile.NODE_CLIENT.fileName()));
    }

    @Override
    public List<CertNode.Port> ports(CertNode site) {
        return Optional.ofNullable(nodes.get(site.name())).map(this::ports).orElse(List.of());
    }

    @Override
    public void prepareReload(CertNode site, Set<ErrorCode> accepted) {
        if (hosts().reloadCommand(site.machine()).isEmpty()) {
            hangUp(site, false);
        }
    }

    @Override
    public Consumer<Cancellation> reload(CertNode site) {
        if (!hosts().reloadByCommand(site.machine(), waits.command())) {
            hangUp(site, true);
        }
        return cancellation -> {};
    }

    @Override
    public String processOf(CertNode site) {
        return processes(site).stream().map(Host.Program::pid).findFirst().orElse("");
    }

    @Override
    public Map<String, String> troubles() {
        Map<String, String> troubles = new ConcurrentSkipListMap<>();
        FanOut.forEach(nodes.values(), node -> {
            List<CertNode.Port> ports = ports(node);
            try {
                ports.stream().limit(1).forEach(port -> waits.prober().certificates(port.listener(hosts())));
                ports.stream()
                        .filter(port -> port.word().equals(HTTP)
                                && !cluster.isReady(port.listener(hosts())).orElse(true))
                        .forEach(port -> troubles.put(node.name(), "it is not ready"));
            } catch (KeyturnException e) {
                troubles.put(node.name(), e.getMessage());
            }
        });
        return troubles;
    }

    @Override
    public String reloading() {
        return "send the cockroach process SIGHUP";
    }

    @Override
    public boolean hasFixedKeyNames() {
        return true;
    }

    @Override
    public void checkKey(CertNode site, String path, Host.KeyFile key, PlanReview review) {
        KeyPermissionRule.Verdict verdict =
                CockroachDisk.verdict(hosts(), node(site), path.replaceFirst("/[^/]*$", ""), key);
        if (verdict == KeyPermissionRule.Verdict.REFUSES) {
            review.block(
                    ErrorCode.FILE_UNUSABLE,
                    path + " on " + site.name() + " is open to others, with which CockroachDB does not reload",
                    "chmod 600 it");
        } else if (verdict == KeyPermissionRule.Verdict.UNKNOWN) {
            review.warn(
                    site.name(),
                    "A group can read a key of %s. CockroachDB reloads only if that group is its own, which could not be checked.");
        }
    }

    @Override
    public boolean verifiesNodesBy(String caFile) {
        return caFile.endsWith("/" + CertFile.CA.fileName());
    }

    @Override
    public boolean isListedInstead(String caFile) {
        return caFile.endsWith("/" + CertFile.CLIENT_CA.fileName());
    }

    @Override
    public boolean fixesSubjects(CertNode site) {
        return node(site).identity().fixesSubjects();
    }

    @Override
    public String caFileName() {
        return CockroachProfiles.CA;
    }

    @Override
    public void close() {
        cluster.close();
    }

    private CockroachNode node(CertNode site) {
        return requireNonNull(nodes.get(site.name()));
    }

    private List<CertNode.Port> ports(CockroachNode node) {
        Optional<Route> route = cluster.route(node);
        String ssh = route.isPresent() ? route.get().ssh() : cluster.saved().via();
        return Stream.of(
                        TlsEndpoint.parse(node.sqlAddress(), TlsEndpoint.Preamble.POSTGRES)
                                .map(port -> CertNode.Port.of(SQL, port, ssh)),
                        TlsEndpoint.parse(
                                        node.address().equals(node.sqlAddress()) ? "" : node.address(),
                                        TlsEndpoint.Preamble.NONE)
                                .map(port -> CertNode.Port.of(RPC, port, ssh)),
                        TlsEndpoint.parse(
                                        route.map(each -> each.endpoint().authority())
                                                .orElse(node.httpAddress()),
                                        TlsEndpoint.Preamble.NONE)
                                .map(port -> CertNode.Port.of(HTTP, port, ssh)))
                .flatMap(Optional::stream)
                .toList();
    }

    private List<Host.Program> processes(CertNode site) {
        String folder = Stream.concat(site.leaves().stream().map(CertNode.Leaf::certificate), site.caFiles().stream())
                .findFirst()
                .orElse("")
                .replaceFirst("/[^/]*$", "");
        return CockroachDisk.processes(hosts().open(site.machine()), site.identity(), folder);
    }

    private void hangUp(CertNode site, boolean reallySend) {
        Host host = hosts().open(site.machine());
        List<Host.Program> processes = processes(site);
        if (processes.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.CANNOT_RELOAD,
                    "the process of " + site.name() + " was not found (" + host.login() + ")",
                    "start it if it is down; if it runs, give that host a command that reloads it (--reload COMMAND)");
        }
        processes.forEach(process -> host.hangUp(process, reallySend));
    }

    private static Pair pair(CertNode.Role role, String certificate, List<String> ports) {
        return new Pair(role, certificate, List.of(certificate.replaceFirst("crt$", "key")), ports);
    }
}
