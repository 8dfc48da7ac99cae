package dev.keyturn.cert.nodes;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cert.nodes.CertNode.Role;
import dev.keyturn.cluster.disk.CockroachDisk;
import dev.keyturn.cluster.disk.CockroachRoster;
import dev.keyturn.cluster.live.CockroachCluster;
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
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.KeyNames;
import dev.keyturn.pki.issue.CertificateProfile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CockroachDB's nodes, which have files of fixed names and reload on SIGHUP. */
public final class CockroachNodes extends ClusterNodes {
    private static final String SQL = "SQL";
    private static final String RPC = "RPC";
    private static final String HTTP = "HTTP";

    private final CockroachCluster cluster;

    private final Map<String, CockroachNode> nodes = new ConcurrentSkipListMap<>();

    public CockroachNodes(CockroachCluster cluster, CertTimeouts waits) {
        super(cluster, cluster.saved(), cluster.hosts(), waits);
        this.cluster = cluster;
    }

    @Override
    public Census census(List<NodePattern> names) {
        CockroachCluster.Discovery found = CockroachRoster.of(cluster);
        found.nodes().forEach(node -> nodes.put(node.name(), node));
        List<CertNode> sites = found.nodes().stream()
                .map(node -> CertNode.listed(node.name(), NodeAddress.of(node), node.address(), true, hosts))
                .toList();
        if (found.isComplete(cluster.saved())) {
            return new Census(sites, Map.of(), List.of(), List.of());
        }
        List<NotChecked> gaps = found.problems().stream()
                .filter(problem -> !problem.source().equals(CockroachCluster.LOGIN))
                .toList();
        String caution =
                "Without a working login, Keyturn sees only the nodes at the cluster's addresses, and those that it knew before.";
        return new Census(sites, Map.of(), gaps, List.of(caution));
    }

    @Override
    public Layout layout(CertNode site) {
        CockroachNode node = node(site);
        String folder = site.byHand() ? "" : CockroachDisk.read(cluster, node).folder() + "/";
        Set<String> files = new TreeSet<>();
        if (site.byHand()) {
            files.add(CockroachProfiles.CA);
            Stream.of(CertFile.UI, CertFile.TENANT_CA)
                    .map(CertFile::fileName)
                    .filter(node.expiries()::containsKey)
                    .forEach(files::add);
        } else {
            Host.Listing listing = host(site).readPublic(List.of(folder)).listing();
            listing.files().keySet().forEach(path -> files.add(path.substring(folder.length())));
        }
        boolean web = files.contains(CertFile.UI.fileName());
        List<Pair> pairs = new ArrayList<>();
        pairs.add(pair(Role.NODE, folder + CockroachProfiles.NODE, web ? List.of(SQL, RPC) : List.of(SQL, RPC, HTTP)));
        if (web) {
            pairs.add(pair(Role.EXTRA, folder + CertFile.UI.fileName(), List.of(HTTP)));
        }
        String dialler = CertFile.NODE_CLIENT.fileName();
        for (String name : files) {
            if (name.matches("client\\..+\\.crt")) {
                pairs.add(pair(name.equals(dialler) ? Role.EXTRA : Role.CLIENT, folder + name, List.of()));
            }
        }
        List<String> caFiles = Stream.of(CertFile.values())
                .filter(file -> file.isAuthority() && files.contains(file.fileName()))
                .map(file -> folder + file.fileName())
                .toList();
        boolean hidden = site.byHand() && node.expiries().containsKey(dialler);
        return new Layout(ports(site), pairs, caFiles, false, List.of(), hidden);
    }

    @Override
    public List<CertNode.Port> ports(CertNode site) {
        return Optional.ofNullable(nodes.get(site.name())).map(this::ports).orElse(List.of());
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
                ports.stream().limit(1).forEach(port -> waits.prober().certificates(port.listener(hosts)));
                ports.stream()
                        .filter(port -> port.word().equals(HTTP)
                                && !cluster.isReady(port.listener(hosts)).orElse(true)
                                && !cluster.hasStaleGateway(port.listener(hosts)))
                        .forEach(port -> troubles.put(node.name(), "it is not ready"));
            } catch (KeyturnException e) {
                troubles.put(node.name(), e.getMessage());
            }
        });
        return troubles;
    }

    @Override
    public Optional<String> endSessions(
            NodePattern stolen, List<CertNode> others, Function<CertificateProfile, CertifiedKey> signer) {
        for (CertNode site : others) {
            for (Host.Program process : site.byHand() ? List.<Host.Program>of() : processes(site)) {
                String caFile = folderOf(site.paths().get(0)) + "/" + CockroachProfiles.CA;
                CockroachSessions.end(
                        host(site),
                        process,
                        node(site).sqlAddress(),
                        caFile,
                        signer.apply(CockroachProfiles.client("root")),
                        waits.command());
                return Optional.of("Every web session and every SQL session was ended.");
            }
        }
        return Optional.empty();
    }

    @Override
    public List<NotChecked> awaitingRestart() {
        return FanOut.filter(
                        nodes.values(),
                        node -> ports(node).stream()
                                .anyMatch(port ->
                                        port.word().equals(HTTP) && cluster.hasStaleGateway(port.listener(hosts))))
                .stream()
                .map(
                        node -> new NotChecked(
                                node.name(),
                                "it takes SQL again, but its health check and its web console fail until it is restarted, since they keep the certificate that it started with; restart one node at a time"))
                .toList();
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
    public KeyPermissionRule.Verdict verdictOn(CertNode site, String path, Host.KeyFile key) {
        return CockroachDisk.verdict(hosts, node(site), folderOf(path), key);
    }

    @Override
    public boolean verifiesNodesBy(String caFile) {
        return caFile.endsWith("/" + CockroachProfiles.CA);
    }

    @Override
    public boolean isListedInstead(String caFile) {
        return caFile.endsWith("/" + CertFile.CLIENT_CA.fileName());
    }

    @Override
    public boolean fixesSubjects(CertNode site) {
        return node(site).identity().fixesSubjects();
    }

    private CockroachNode node(CertNode site) {
        return requireNonNull(nodes.get(site.name()));
    }

    private List<CertNode.Port> ports(CockroachNode node) {
        Optional<Route> route = cluster.route(node);
        String ssh = route.isPresent() ? route.get().ssh() : cluster.saved().via();
        String rpc = node.address().equals(node.sqlAddress()) ? "" : node.address();
        String http = route.map(each -> each.endpoint().authority()).orElse(node.httpAddress());
        return Stream.of(port(SQL, node.sqlAddress(), ssh), port(RPC, rpc, ssh), port(HTTP, http, ssh))
                .flatMap(Optional::stream)
                .toList();
    }

    private static Optional<CertNode.Port> port(String word, String address, @Nullable String ssh) {
        TlsEndpoint.Preamble preamble = word.equals(SQL) ? TlsEndpoint.Preamble.POSTGRES : TlsEndpoint.Preamble.NONE;
        return TlsEndpoint.parse(address, preamble).map(port -> CertNode.Port.of(word, port, ssh));
    }

    private List<Host.Program> processes(CertNode site) {
        String folder = folderOf(site.paths().stream().findFirst().orElse(""));
        return CockroachDisk.processes(host(site), site.identity(), folder);
    }

    private static String folderOf(String path) {
        return path.replaceFirst("/[^/]*$", "");
    }

    @Override
    void hangUp(CertNode site, boolean reallySend) {
        Host host = host(site);
        List<Host.Program> processes = processes(site);
        if (processes.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.CANNOT_RELOAD,
                    "the process of " + site.name() + " was not found (" + host.login() + ")",
                    "start it if it is down; if it runs, give that host a command that reloads it (--reload COMMAND)");
        }
        processes.forEach(process -> host.hangUp(process, reallySend));
    }

    private static Pair pair(Role role, String certificate, List<String> ports) {
        return new Pair(role, certificate, List.of(KeyNames.usual(certificate)), ports);
    }
}
