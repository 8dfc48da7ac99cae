package dev.keyturn.cert.inventory.scan;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.Finding.Severity;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.check.CertRequirements;
import dev.keyturn.cert.inventory.check.NodeTls;
import dev.keyturn.cert.inventory.check.TrustMatrix;
import dev.keyturn.cert.nodes.ConsulNodes;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.consul.config.AgentTls;
import dev.keyturn.consul.config.AgentTls.Port;
import dev.keyturn.consul.tls.ConnectCa;
import dev.keyturn.consul.tls.ConsulTlsChecks;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.host.Host;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.KeyNames;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.path.PathBuilder.Verdict;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what one Consul agent serves on each port and, with host access, what is on its disk. */
final class AgentScan extends NodeCertScan {
    private final ConsulCluster cluster;

    private final Node node;
    private final ConnectCa connect;

    private final Map<Port, List<Cert>> served = new EnumMap<>(Port.class);

    AgentScan(ConsulCluster cluster, ClusterCertScan whole, Node node, String name, ConnectCa connect) {
        super(whole, new NodeTls(name, node.id().datacenter(), node.member().server()));
        this.cluster = cluster;

        this.node = node;
        this.connect = connect;
    }

    AgentScan run() {
        Member member = node.member();
        if (!member.alive()) {
            survey.skip(
                    nodeTls.node,
                    member.left()
                            ? "it has been stopped, and has left the cluster; 'consul force-leave -prune' forgets it"
                            : "the agent is down");
            return this;
        }
        Endpoint api = node.route().endpoint();
        boolean answered = ConsulNodes.apiPort(cluster, node)
                .map(port -> shake(Port.HTTPS, port))
                .orElse(true);
        AgentInfo info = answered ? settings() : null;
        if (info != null && !api.tls() && info.httpsPort() > 0) {
            shake(Port.HTTPS, new TlsEndpoint(api.host(), info.httpsPort(), TlsEndpoint.Preamble.NONE, null));
        }
        // A server without a certificate has no TLS on this port.
        if (info == null || !info.tls().certificates().isEmpty()) {
            member.rpc().ifPresent(port -> shake(Port.RPC, port));
        }
        if (info != null && info.tls().grpcPort() > 0) {
            grpc(info.tls(), api.host());
        }
        directions(info);
        if (info != null && cluster.hosts().covers(node)) {
            withHostAccess(() -> disk(info));
        }
        reportFailures();
        return this;
    }

    boolean isAt(Endpoint address) {
        return node.route().endpoint().equals(address);
    }

    private @Nullable AgentInfo settings() {
        try {
            return cluster.agent(node).info();
        } catch (KeyturnException e) {
            failures.add("its settings, and so its gRPC port and files, are unknown: " + e.getMessage());
            return null;
        }
    }

    private boolean shake(Port port, TlsEndpoint listener) {
        Optional<Handshake> shown = shake(
                port.word(),
                () -> port == Port.GRPC
                        ? scanning.prober.certificates(cluster.port(node, listener))
                        : scanning.prober.certificatesAndTrust(cluster.port(node, listener)));
        shown.ifPresent(handshake -> {
            served.put(port, handshake.chain());
            list(port.word(), listener, handshake.chain());
            if (port == Port.RPC || (port == Port.HTTPS && !nodeTls.server)) {
                nodeTls.asks(handshake);
            }
        });
        return shown.isPresent();
    }

    private void grpc(AgentTls tls, String apiHost) {
        Optional<TlsEndpoint> port = tls.grpc(apiHost);
        Function<Port, String> fileOf = each -> tls.certificates().getOrDefault(each, "");
        if (port.isPresent()) {
            if (shake(Port.GRPC, port.get())
                    && node.member().server()
                    && !connect.roots().isEmpty()) {
                peering(port.get());
            }
        } else if (served.keySet().stream().map(fileOf).noneMatch(fileOf.apply(Port.GRPC)::equals)) {
            failures.add(
                    "gRPC has a certificate of its own and listens only on the node's loopback; give that host a route to its API (--api)");
        }
    }

    /** An older server answers this name with its usual certificate. */
    private void peering(TlsEndpoint grpc) {
        TlsEndpoint named = grpc.named(connect.peeringName(node.id().datacenter()));
        shake("peering", () -> scanning.prober.certificates(cluster.port(node, named)))
                .filter(handshake -> !handshake.chain().equals(served.get(Port.GRPC)))
                .ifPresent(handshake -> list("peering", grpc, handshake.chain()));
    }

    private void list(String port, TlsEndpoint listener, List<Cert> chain) {
        Cert leaf = chain.get(0);
        boolean automatic = ConsulTlsChecks.isAutomatic(leaf);
        listServed(port, listener.toString(), chain, automatic);
        survey.require(leaf, CertRequirements.ofPort("a port that serves it", List.of(), Severity.CRITICAL));
        if (automatic && !connect.roots().isEmpty()) {
            againstPublished(chain);
        }
    }

    private void againstPublished(List<Cert> chain) {
        Cert leaf = chain.get(0);
        Instant now = survey.horizon.now();
        for (Cert each : chain.subList(1, chain.size())) {
            if (!connect.publishes(each) && each.isValidAt(now)) {
                String message =
                        nodeTls.node + " sends it with '" + each.name() + "', which the Connect CA no longer publishes";
                survey.flag(leaf, Code.STALE_CHAIN.warning(message, "restart the agent to have it fetch a new chain"));
            }
        }
        Verdict any = new PathBuilder(chain, connect.anchors(), now).of(leaf);
        if (any.anchored() && connect.active().isPresent() && !PathBuilder.leadsTo(chain, connect.activeRoot())) {
            String remedy = "restart the agent if it does not renew within minutes";
            survey.flag(leaf, TrustMatrix.oldRoot(nodeTls.node, any.top(), "the Connect CA has a new one", remedy));
        }
    }

    /** A server always dials with its file's certificate. A client prefers its automatic one, although it serves the other. */
    private void directions(@Nullable AgentInfo info) {
        nodeTls.inbound = served.getOrDefault(Port.RPC, List.of());
        Optional<List<Cert>> automatic = served.values().stream()
                .filter(chain -> ConsulTlsChecks.isAutomatic(chain.get(0)))
                .findFirst();
        // The RPC port's chain is preferred, since a newer agent can have another for each port.
        Optional<List<Cert>> manual = Stream.of(Port.RPC, Port.HTTPS, Port.GRPC)
                .flatMap(port -> Stream.ofNullable(served.get(port)))
                .filter(chain -> !ConsulTlsChecks.isAutomatic(chain.get(0)))
                .findFirst();
        nodeTls.installed = manual.map(chain -> chain.get(0));
        if (!nodeTls.server && (automatic.isPresent() || (info != null && info.autoEncrypt()))) {
            nodeTls.roots.addAll(connect.anchors());
            nodeTls.outbound = automatic.orElseGet(() -> connect.active().stream()
                    .flatMap(root -> Stream.of(root.certificate(), root.intermediates()))
                    .flatMap(file -> file.certificates().stream())
                    .toList());
            nodeTls.dials = new NodeTrust.Use(
                    "RPC", automatic.map(chain -> chain.get(0).sha256()).orElse(""), true);
        } else if (manual.isPresent()) {
            nodeTls.outbound = manual.get();
            nodeTls.dials = new NodeTrust.Use("RPC", manual.get().get(0).sha256(), false);
        }
        nodeTls.installed.filter(nodeTls.outbound::contains).ifPresent(leaf -> survey.require(leaf, job(info)));
    }

    private CertRequirements job(@Nullable AgentInfo info) {
        if (!nodeTls.server) {
            return CertRequirements.ofDialler("an agent that dials with it", "");
        }
        if (info == null
                && (node.member().id().isEmpty() || cluster.answeringAgent().isEmpty())) {
            // Nobody can tell the name that a server needs here.
            return CertRequirements.ofDialler("an agent that dials with it", "");
        }
        String domain =
                info == null ? cluster.answeringAgent().map(AgentInfo::domain).orElse("consul") : info.domain();
        return CertRequirements.consulServer(
                List.of("server." + node.id().datacenter() + "." + domain),
                Severity.criticalIf(info == null || info.tls().verifiesServerName()));
    }

    private void disk(AgentInfo info) {
        AgentDisk disk = new AgentDisk(cluster, node);
        AgentDisk.Configuration configuration = disk.configuration();
        UnaryOperator<String> resolve = configuration.process()::resolve;
        List<String> authorities =
                info.tls().authorities().stream().map(resolve).toList();
        List<String> certificates = info.tls().certificates().values().stream()
                .map(resolve)
                .distinct()
                .toList();
        List<String> keys = configuration.ownTexts().stream()
                .flatMap(text -> AgentConfig.keyFiles(text).stream())
                .map(resolve)
                .distinct()
                .toList();
        List<String> wanted =
                Stream.of(authorities, certificates, keys).flatMap(List::stream).toList();
        wanted.stream()
                .filter(path -> !path.startsWith("/"))
                .forEach(path -> failures.add("where " + path + " is cannot be told without the agent's process"));
        Stream<String> usualKeys = certificates.stream().flatMap(path -> KeyNames.beside(path).stream());
        Stream<String> paths = Stream.concat(wanted.stream(), usualKeys).filter(path -> path.startsWith("/"));
        Host.PublicFiles files = disk.host().readPublic(paths.distinct().toList());
        noteUnreadable(files.listing());
        wanted.stream()
                .filter(files.listing().missing()::contains)
                .forEach(path -> failures.add(path + " is missing, so a reload or restart would fail"));
        files.listing().files().forEach((path, bytes) -> {
            CertificateFile file = CertificateFile.read(bytes, path);
            boolean authority =
                    authorities.stream().anyMatch(place -> path.equals(place) || path.startsWith(place + "/"));
            if (authority || certificates.contains(path)) {
                survey.see(file, survey.at(nodeTls.node, Sighting.How.FILE, path));
            }
            if (authority) {
                survey.trust(file.certificates());
                nodeTls.roots.addAll(file.certificates());
                nodeTls.rootsFrom = NodeTrust.Basis.DISK;
            }
            if (certificates.contains(path)) {
                ownFile(info, file, resolve, files, certificates.size() == 1 ? keys : List.of());
            }
        });
    }

    private void ownFile(
            AgentInfo info,
            CertificateFile file,
            UnaryOperator<String> resolve,
            Host.PublicFiles files,
            List<String> configuredKeys) {
        if (file.certificates().isEmpty()) {
            failures.add(file.nothingFound().getMessage());
            return;
        }
        Cert leaf = file.certificates().get(0);
        survey.describe(leaf, seen -> seen.automatic = false);
        served.forEach((port, chain) -> {
            String configured = info.tls().certificates().get(port);
            if (!ConsulTlsChecks.isAutomatic(chain.get(0))
                    && configured != null
                    && resolve.apply(configured).equals(file.source())) {
                compareWithDisk(chain.get(0), file, "run 'consul reload'");
            }
        });
        List<String> candidates = configuredKeys.isEmpty()
                ? KeyNames.beside(file.source())
                : List.of(configuredKeys.get(configuredKeys.size() - 1));
        for (String path : candidates) {
            Host.KeyFile key = files.keys().get(path);
            if (key != null) {
                checkKey(leaf, path, key, false);
                return;
            }
        }
        survey.note("the key of " + file.source() + " on " + nodeTls.node + " was not found");
    }
}
