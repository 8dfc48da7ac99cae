package dev.keyturn.cluster.disk;

import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cluster.saved.NodeTemplate;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.consul.config.AgentFlags;
import dev.keyturn.consul.config.AgentSettings;
import dev.keyturn.consul.config.AgentTls;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.host.Host;
import dev.keyturn.host.HostLogin;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.Tunnel;
import dev.keyturn.net.probe.TlsProbe;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/**
 * Finds the agents at a cluster's addresses once their certificates have expired, when no token may be sent to ask who they
 * are. One is known by the process, on a machine that host access leads to, whose certificate file is what the address serves.
 */
public record ExpiredAgents(ConsulCluster cluster, TlsProbe prober) {
    private static final String HOST_NAME = "/proc/sys/kernel/hostname";

    /** The names help where the way to a machine depends on one. An agent that is not found is called by its address. */
    public List<Node> find(List<NodePattern> names, Instant now) {
        SavedConsul saved = cluster.saved();
        List<Node> found = new ArrayList<>();
        for (Endpoint address : saved.addresses()) {
            served(address).filter(leaf -> leaf.notAfter().isBefore(now)).ifPresent(leaf -> {
                Member member = logins(names, address.host())
                        .flatMap(login -> onHost(cluster.hosts().hosts().open(login), address, leaf).stream())
                        .findFirst()
                        .orElseGet(() -> new Member(address.host(), "", "", address.host(), true, true, false, 0));
                found.add(
                        new Node(member, new Route(address, Route.Origin.CLUSTER_ADDRESS, saved.via()), member.name()));
            });
        }
        return found;
    }

    private Optional<Cert> served(Endpoint address) {
        TlsEndpoint port = TlsEndpoint.of(address, cluster.saved().serverName());
        Tunnel tunnel = cluster.hosts().tunnel(cluster.saved().via());
        return Attempt.of(() -> prober.certificates(port.through(tunnel)).leaf());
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

    private static Optional<Member> onHost(Host host, Endpoint address, Cert leaf) {
        try {
            List<Member> matching = host.programs("consul", AgentDataDir.OPEN_FILE).stream()
                    .flatMap(process -> describe(host, process, address, leaf).stream())
                    .toList();
            return matching.size() == 1 ? Optional.of(matching.get(0)) : Optional.empty();
        } catch (KeyturnException e) {
            Logger.getLogger(ExpiredAgents.class.getName()).log(Level.INFO, "a host was not searched", e);
            return Optional.empty();
        }
    }

    private static Optional<Member> describe(Host host, Host.Program process, Endpoint address, Cert leaf) {
        List<String> places = AgentDisk.placesOf(process);
        Host.Listing listing = host.readAll(places);
        Map<String, String> sources =
                new AgentFlags(process.arguments()).sources(places, listing.files(), listing.links());
        AgentSettings settings = new AgentSettings(process.arguments(), List.copyOf(sources.values()));
        String certificate = process.resolve(settings.tls().certificates().getOrDefault(AgentTls.Port.HTTPS, "-"));
        if (host.readPublic(List.of(certificate)).listing().files().values().stream()
                .noneMatch(bytes ->
                        CertificateFile.read(bytes, certificate).certificates().contains(leaf))) {
            return Optional.empty();
        }
        UnaryOperator<String> text =
                path -> InputFiles.text(host.readAll(List.of(path)).files().getOrDefault(path, new byte[0]))
                        .strip();
        return AgentDataDir.around(process.openFiles()).stream()
                .findFirst()
                .map(data -> new Member(
                        settings.node().isEmpty() ? text.apply(HOST_NAME) : settings.node(),
                        text.apply(AgentDataDir.idFile(data)),
                        settings.datacenter(),
                        address.host(),
                        settings.isServer(),
                        true,
                        false,
                        settings.rpcPort()));
    }
}
