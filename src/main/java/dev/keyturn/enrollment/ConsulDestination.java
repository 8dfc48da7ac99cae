package dev.keyturn.enrollment;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.authority.Authorities;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.Node;
import dev.keyturn.consul.AgentApi;
import dev.keyturn.consul.AgentModel;
import dev.keyturn.consul.Member;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.net.ConnectionException;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.Listener;
import dev.keyturn.net.Rejection;
import dev.keyturn.pki.Cert;
import dev.keyturn.pki.Certificates;
import dev.keyturn.pki.HostNames;
import dev.keyturn.pki.Profile;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** Admits client agents to the datacenter at a Consul cluster's address. */
public final class ConsulDestination implements Destination {
    private static final int MOST_MODELS = 6;
    private static final Duration REPLICATION = Duration.ofSeconds(3);

    private final ConsulCluster cluster;
    private final Authorities authorities;
    private final Clock clock;
    private final Duration timeout;
    private @Nullable List<Node> nodes;
    private @Nullable Secret gossipKey;

    public ConsulDestination(ConsulCluster cluster, Authorities authorities, Clock clock, Duration timeout) {
        this.cluster = cluster;
        this.authorities = authorities;
        this.clock = clock;
        this.timeout = timeout;
    }

    @Override
    public JoinTerms examine(JoinRequest request) {
        if (!request.peers().isEmpty()) {
            throw new BadInputException(
                    "a Consul client is given the servers' own addresses", "leave the join addresses out (--join)");
        }
        AgentModel model = model();
        Profile profile = model.profiles().client(request.hosts());
        String node = nodeName(request);
        model.profiles().refuseServerName(node);
        List<Permission> lacking = cluster.lacking(Stream.concat(
                        Stream.of(Permission.write("acl", ""), Permission.read("node", node)),
                        Stream.of(Permission.read("keyring", "")).filter(each -> model.encryptsGossip()))
                .toList());
        if (!lacking.isEmpty()) {
            throw new KeyturnException(
                    "permission-denied",
                    "Keyturn's token cannot admit a node: it lacks "
                            + PlainText.few(
                                    lacking.stream().map(Permission::toString).toList()),
                    "give it a policy that allows this");
        }
        requireVacant(node, request.hosts());
        if (model.encryptsGossip()) {
            gossipKey();
        }
        List<String> warnings = new ArrayList<>();
        if (nodes().stream().anyMatch(each -> each.name().equalsIgnoreCase(node))) {
            warnings.add("A failed agent still has the name " + node + ". Run 'consul force-leave " + node
                    + "' before the new one starts.");
        }
        List<Cert> bundle = bundle();
        boolean signs =
                authorities.trustedBy(cluster.name(), bundle, clock.instant()).isPresent()
                        || bundle.isEmpty()
                        || !hasAutoEncrypt(model);
        if (signs) {
            warnings.addAll(Admissions.shortening(
                    Admissions.signer(authorities, cluster.name(), bundle, clock.instant()), request, clock.instant()));
        } else if (request.certLifetime() != null) {
            throw new BadInputException(
                    "Keyturn has no key of this cluster's CA, so Consul will sign, and for as long as it likes",
                    "leave the certificate's lifetime out, or import the CA");
        }
        return new JoinTerms(
                signs ? JoinTerms.Kind.CONSUL : JoinTerms.Kind.CONSUL_AUTO_ENCRYPT,
                node,
                profile,
                Certificates.join(bundle),
                List.of(),
                model.draft(node, request.hosts(), signs),
                model.encryptsGossip(),
                warnings);
    }

    /** The saved CA is the one of the API, so those that the servers' RPC port does not know are left out where it says. */
    @Override
    public List<Cert> bundle() {
        PortSample sample = PortSample.of(
                alive(true)
                        .filter(node -> node.member().rpcPort() > 0)
                        .map(node -> new Listener(
                                node.member().address(), node.member().rpcPort(), Listener.Preamble.CONSUL_RPC, null)),
                timeout);
        Set<X500Principal> accepted = sample.acceptedIssuers();
        return sample
                .candidates(Certificates.split(cluster.saved().caPem()), authorities.all(), clock.instant())
                .stream()
                .filter(each -> accepted.isEmpty() || accepted.contains(each.subject()))
                .toList();
    }

    @Override
    public void requireRoomFor(JoinRecord token) {
        requireVacant(token.terms().node(), token.request().hosts());
        if (token.terms().encryptsGossip()) {
            gossipKey();
        }
    }

    @Override
    public Extras equip(JoinRecord token, JoinRecord.Use use, String folder) {
        String accessor = requireNonNull(use.accessor());
        WholeToken agent = use.complete()
                ? cluster.acl()
                        .token(accessor)
                        .orElseThrow(() -> Rejection.refused(
                                "join-token-used",
                                "the join token was already used, and its agent token has been deleted since",
                                "ask for a new one"))
                : cluster.acl()
                        .createForNode(
                                accessor,
                                token.terms().node(),
                                cluster.identity().datacenter(),
                                token.id());
        // An agent that asks a server too early remembers the refusal for 30 seconds.
        FanOut.forEach(
                alive(true).toList(),
                server -> Cancellation.never()
                        .waitUntil(REPLICATION, () -> knowsOrCannotBeAsked(server, agent.secret())));
        return new Extras(
                Map.of(
                        AgentModel.CONFIG,
                        AgentModel.complete(
                                token.terms().config(),
                                folder,
                                cluster.catalog().joinAddresses(),
                                token.terms().encryptsGossip() ? gossipKey() : null,
                                agent.secret())),
                "consul agent -config-dir=" + PlainText.shellWord(folder) + " -data-dir=/opt/consul"
                        + token.request().hosts().stream()
                                .filter(HostNames::isAddress)
                                .findFirst()
                                .map(address -> " -bind=" + address)
                                .orElse(""));
    }

    @Override
    public Optional<String> member(JoinRecord token) {
        return alive(false)
                .map(Node::name)
                .filter(name ->
                        name.equals(token.terms().node()) && cluster.catalog().hasRegisteredItself(name))
                .findFirst();
    }

    @Override
    public List<String> sharedNames() {
        return PortSample.of(
                        alive(false)
                                .map(node -> node.route().endpoint())
                                .filter(Endpoint::tls)
                                .map(endpoint -> Listener.of(endpoint, null)),
                        timeout)
                .sharedNames()
                .stream()
                .filter(name -> !name.matches("(client|server|\\*)\\..*|0(:0)+") && !Endpoint.isLoopback(name))
                .toList();
    }

    private static String nodeName(JoinRequest request) {
        String node = !request.node().isEmpty()
                ? request.node()
                : request.hosts().stream()
                        .filter(host -> !HostNames.isAddress(host) && !host.equals("localhost"))
                        .map(host -> host.replaceFirst("\\..*", ""))
                        .findFirst()
                        .orElseThrow(() ->
                                new BadInputException("the Consul node has no name", "give it one (--node NAME)"));
        if (!node.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,95}")) {
            throw new BadInputException(
                    "'" + node + "' is not a node's name",
                    "use up to 96 letters, digits, dots, hyphens and underscores, starting with a letter or digit");
        }
        return node;
    }

    /** A certificate for a member's name or address, or for the cluster's own, would let its holder collect tokens meant for that. */
    private void requireVacant(String node, List<String> hosts) {
        Set<String> wanted = Stream.concat(Stream.of(node), hosts.stream().filter(host -> !Endpoint.isLoopback(host)))
                .map(HostNames::canonical)
                .collect(toSet());
        for (Node each : nodes()) {
            Member member = each.member();
            if (member.alive() || member.server()) {
                Stream.of(member.name(), member.address())
                        .filter(name -> wanted.contains(HostNames.canonical(name)))
                        .findFirst()
                        .ifPresent(name -> {
                            throw Rejection.refused(
                                    "node-exists",
                                    "'" + name + "' belongs to " + (member.alive() ? "the live node " : "the server ")
                                            + member.name(),
                                    "choose another name, or have that node leave first");
                        });
            }
        }
        Stream.concat(
                        cluster.saved().addresses().stream().map(Endpoint::host),
                        Stream.ofNullable(cluster.saved().serverName()))
                .filter(name -> wanted.contains(HostNames.canonical(name)))
                .findFirst()
                .ifPresent(name -> {
                    throw Rejection.refused(
                            "server-name",
                            "'" + name + "' is the address at which Keyturn trusts this cluster",
                            "a client's certificate cannot have it");
                });
    }

    /** A client where one can be reached, since servers listen more widely than clients should. */
    private AgentModel model() {
        return FanOut.map(alive(false).limit(MOST_MODELS).toList(), node -> {
                    try {
                        return Stream.of(cluster.api(node).model());
                    } catch (KeyturnException e) {
                        return Stream.<AgentModel>empty();
                    }
                })
                .stream()
                .flatMap(each -> each)
                .findFirst()
                .orElseGet(() -> cluster.answering().model());
    }

    private boolean hasAutoEncrypt(AgentModel model) {
        return model.hasAutoEncrypt() || askServer(AgentApi::model).hasAutoEncrypt();
    }

    private Secret gossipKey() {
        if (gossipKey == null) {
            gossipKey = askServer(AgentApi::gossipKey);
        }
        return gossipKey;
    }

    /** The cluster's address first, unless a client answers there. */
    private <T> T askServer(Function<AgentApi, T> question) {
        boolean client = cluster.answeringAgent()
                .filter(agent -> alive(false).anyMatch(node -> node.name().equals(agent.node())))
                .isPresent();
        List<AgentApi> servers = Stream.concat(
                        Stream.of(cluster.answering()).filter(each -> !client),
                        alive(true).map(cluster::api))
                .toList();
        KeyturnException failure = new KeyturnException(
                "unreachable", "no live server is known", "check that Keyturn's token may read the servers' nodes");
        for (AgentApi server : servers) {
            try {
                return question.apply(server);
            } catch (ConnectionException e) {
                failure = e;
            }
        }
        throw failure;
    }

    private boolean knowsOrCannotBeAsked(Node server, Secret secret) {
        try {
            return cluster.api(server).acl().resolve(secret).isPresent();
        } catch (KeyturnException e) {
            return true;
        }
    }

    private Stream<Node> alive(boolean servers) {
        return nodes().stream()
                .filter(node -> node.member().alive() && node.member().server() == servers);
    }

    private List<Node> nodes() {
        if (nodes == null) {
            nodes = cluster.nodes();
        }
        return nodes;
    }

    @Override
    public void close() {
        cluster.close();
    }
}
