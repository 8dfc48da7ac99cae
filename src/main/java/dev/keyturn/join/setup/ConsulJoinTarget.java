package dev.keyturn.join.setup;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.ReplicationWait;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.agent.AgentApi;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentConfigTemplate;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRequest;
import dev.keyturn.join.token.JoinTerms;
import dev.keyturn.join.token.TrustedCas;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.x509.HostNames;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Admits agents to the datacenter at a Consul cluster's address. */
public final class ConsulJoinTarget implements JoinTarget {
    public static final String FULL_CONTROL =
            "A Consul server's certificate opens the whole cluster: every token, every key and every CA.";

    private static final int MOST_MODELS = 6;
    private static final Duration REPLICATION = Duration.ofSeconds(3);

    private final ConsulCluster cluster;
    private final Authorities authorities;
    private final Clock clock;
    private final Duration timeout;
    private final Optional<Secret> keyOfRotation;
    private @Nullable List<Node> nodes;
    private @Nullable Secret gossipKey;
    private @Nullable PortSample servers;

    /** While a rotation of the gossip key is unfinished, it knows which key is in use, and Consul 1.7 does not tell. */
    public ConsulJoinTarget(
            ConsulCluster cluster,
            Authorities authorities,
            Clock clock,
            Duration timeout,
            Optional<Secret> keyOfRotation) {
        this.keyOfRotation = keyOfRotation;
        this.cluster = cluster.only("");
        this.authorities = authorities;
        this.clock = clock;
        this.timeout = timeout;
    }

    @Override
    public JoinTerms examine(JoinRequest request) {
        if (!request.peers().isEmpty()) {
            throw new BadInputException(
                    "a Consul agent is given the servers' own addresses", "leave the join addresses out (--join)");
        }
        return request.server() ? examineServer(request) : examineClient(request);
    }

    private JoinTerms examineServer(JoinRequest request) {
        AgentConfigTemplate model = askServer(AgentApi::model);
        CertificateProfile profile = model.profiles().server(request.hosts());
        String node = AgentNames.nodeName(request);
        requireRights(model, node, Permission.write("operator", ""));
        names().requireNoneAlive(node, request.hosts());
        TrustedCas trust = fromPorts();
        List<String> warnings = new ArrayList<>(List.of(FULL_CONTROL));
        warnings.addAll(trust.doubts());
        warnings.addAll(request.checkSigner(
                trust.signer(authorities, cluster.name(), clock.instant(), ""), profile, clock.instant()));
        if (predecessor(node).isPresent()) {
            warnings.add(
                    "When the token is used, the cluster forgets the dead " + node + ". Never start that one again.");
        }
        warnings.add(
                "The new server gets its peers' ports, TLS and ACL settings. Add any others that they have, such as limits, telemetry or a Connect CA provider"
                        + (model.isSecondary() ? ", and give it their replication token." : "."));
        String datacenter = model.profiles().datacenter();
        List<String> wanPeers = cluster.isFederated() ? cluster.catalog().wanJoinAddresses(datacenter) : List.of();
        return new JoinTerms(
                JoinTerms.Kind.CONSUL_SERVER,
                node,
                profile,
                trust,
                List.of(),
                List.of(),
                model.serverDraft(node, request.hosts(), wanPeers),
                model.encryptsGossip(),
                warnings);
    }

    private Optional<Node> predecessor(String node) {
        return cluster.members().stream()
                .filter(each -> !each.member().alive() && each.member().name().equals(node))
                .findFirst();
    }

    private void requireRights(AgentConfigTemplate model, String node, Permission... more) {
        List<Permission> needed = new ArrayList<>(List.of(Permission.write("acl", ""), Permission.read("node", node)));
        needed.addAll(List.of(more));
        if (model.encryptsGossip()) {
            needed.add(Permission.read("keyring", ""));
        }
        List<Permission> lacking = cluster.lacking(needed);
        if (!lacking.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.PERMISSION_DENIED,
                    "Keyturn's token cannot admit a node: it lacks " + PlainText.few(lacking, Permission::toString),
                    "give it a policy that allows this");
        }
        if (model.encryptsGossip()) {
            try {
                gossipKey();
            } catch (ConsulException e) {
                // The keyring cannot be read until a member that has just died is known to be dead. The node waits for
                // that.
                if (!e.isPassing()) {
                    throw e;
                }
            }
        }
    }

    private JoinTerms examineClient(JoinRequest request) {
        AgentConfigTemplate model = model();
        CertificateProfile profile = model.profiles().client(request.hosts());
        String node = AgentNames.nodeName(request);
        model.profiles().refuseServerName(node);
        requireRights(model, node);
        names().requireVacant(node, request.hosts());
        names().refuseServersNames(request.hosts(), model.profiles(), servers(), this::sharedNames);
        List<String> warnings = new ArrayList<>();
        if (nodes().stream().anyMatch(each -> each.member().name().equalsIgnoreCase(node))) {
            warnings.add("A failed agent still has the name " + node + ". Run 'consul force-leave " + node
                    + "' before the new one starts.");
        }
        TrustedCas trust = fromPorts();
        warnings.addAll(trust.doubts());
        boolean signs =
                trust.findSigner(authorities, cluster.name(), clock.instant()).isPresent()
                        || trust.bundle().isEmpty()
                        || !hasAutoEncrypt(model);
        if (signs) {
            String otherwise = ", or set auto_encrypt.allow_tls on the servers";
            Authority signer = trust.signer(authorities, cluster.name(), clock.instant(), otherwise);
            warnings.addAll(request.checkSigner(signer, profile, clock.instant()));
        } else if (request.certLifetime() == null) {
            warnings.add(
                    "Keyturn cannot sign for this cluster, so the node will get its certificate from Consul, by auto_encrypt.");
        } else {
            throw new BadInputException(
                    "Keyturn has no key of this cluster's CA, so Consul will sign, and for as long as it likes",
                    "leave the certificate's lifetime out, or import the CA");
        }
        return new JoinTerms(
                signs ? JoinTerms.Kind.CONSUL : JoinTerms.Kind.CONSUL_AUTO_ENCRYPT,
                node,
                profile,
                trust,
                List.of(),
                List.of(),
                model.draft(node, request.hosts(), signs),
                model.encryptsGossip(),
                warnings);
    }

    @Override
    public Optional<TrustedCas> trust() {
        return servers().handshakes().isEmpty() ? Optional.empty() : Optional.of(fromPorts());
    }

    /** The saved CA is the one of the API, so those that the servers' RPC port does not know are left out where it says. */
    private TrustedCas fromPorts() {
        return servers().trust(Certificates.split(cluster.saved().caPem()), authorities.all(), true, clock.instant());
    }

    private PortSample servers() {
        if (servers == null) {
            servers = PortSample.of(
                    alive(true).filter(node -> node.member().rpcPort() > 0).map(this::rpcPort), timeout);
        }
        return servers;
    }

    private TlsEndpoint rpcPort(Node node) {
        Member member = node.member();
        return cluster.port(
                node, new TlsEndpoint(member.address(), member.rpcPort(), TlsEndpoint.Preamble.CONSUL_RPC, null));
    }

    @Override
    public void requireRoomFor(JoinRecord token) {
        if (token.request().server()) {
            names().requireNoneAlive(token.terms().node(), token.request().hosts());
        } else {
            names().requireVacant(token.terms().node(), token.request().hosts());
        }
        if (token.terms().encryptsGossip()) {
            gossipKey();
        }
    }

    @Override
    public Extras equip(JoinRecord token, JoinRecord.Use use, String folder) {
        String accessor = requireNonNull(use.accessor());
        if (token.request().server() && !use.complete()) {
            predecessor(token.terms().node())
                    .ifPresent(
                            dead -> cluster.catalog().forgetMember(dead.member().name()));
        }
        TokenWithSecret agent = use.complete()
                ? cluster.acl()
                        .token(accessor)
                        .orElseThrow(() -> RejectionException.refused(
                                ErrorCode.JOIN_TOKEN_USED,
                                "the join token was already used, and its agent token has been deleted since",
                                "ask for a new one"))
                : createAgentToken(token, accessor);
        new ReplicationWait(cluster, REPLICATION, Cancellation.never()).await(agent);
        List<String> peers = cluster.catalog().joinAddresses();
        Secret gossip = token.terms().encryptsGossip() ? gossipKey() : null;
        Secret config = AgentConfigTemplate.complete(token.terms().config(), folder, peers, gossip, agent.secret());
        Optional<String> address =
                token.request().hosts().stream().filter(HostNames::isAddress).findFirst();
        String start = "consul agent -config-dir=" + PlainText.shellWord(folder) + " -data-dir=/opt/consul"
                + address.map(each -> " -bind=" + each).orElse("");
        return new Extras(Map.of(AgentConfigTemplate.CONFIG, config), start);
    }

    @Override
    public Optional<String> member(JoinRecord token) {
        if (token.request().server()) {
            return votingServer(token);
        }
        // Another machine may have taken the name.
        List<String> addresses = token.request().hosts().stream()
                .filter(host -> HostNames.isAddress(host) && !host.equals("127.0.0.1"))
                .map(HostNames::canonical)
                .toList();
        return alive(false)
                .filter(node -> addresses.isEmpty()
                        || addresses.contains(HostNames.canonical(node.member().address())))
                .map(node -> node.member().name())
                .filter(name ->
                        name.equals(token.terms().node()) && cluster.catalog().hasRegisteredItself(name))
                .findFirst();
    }

    @Override
    public List<String> sharedNames() {
        return PortSample.of(
                        alive(false)
                                .filter(node -> node.route().endpoint().tls())
                                .map(node -> cluster.port(
                                        node, TlsEndpoint.of(node.route().endpoint(), null))),
                        timeout)
                .sharedNames()
                .stream()
                .filter(name -> !name.matches("(client|server|\\*)\\..*|0(:0)+") && !Endpoint.isLoopback(name))
                .toList();
    }

    /** It is the token's server only if it serves the key that the token was spent on. */
    private Optional<String> votingServer(JoinRecord token) {
        String key = requireNonNull(token.use()).keyId();
        List<String> voters = cluster.catalog().voters();
        return alive(true)
                .filter(node -> node.member().name().equals(token.terms().node())
                        && voters.contains(node.member().id()))
                .filter(node -> PortSample.of(Stream.of(rpcPort(node)), timeout).handshakes().stream()
                        .anyMatch(port -> port.leaf().key().id().equals(key)))
                .map(node -> node.member().name())
                .findFirst();
    }
    /** Takes the settings of a client where one can be reached, since servers listen more widely than clients should. */
    private AgentConfigTemplate model() {
        return FanOut.successes(
                        alive(false).limit(MOST_MODELS).toList(),
                        node -> cluster.api(node).model())
                .stream()
                .findFirst()
                .orElseGet(() -> cluster.answering().model());
    }

    private boolean hasAutoEncrypt(AgentConfigTemplate model) {
        return model.hasAutoEncrypt() || askServer(AgentApi::model).hasAutoEncrypt();
    }

    private Secret gossipKey() {
        if (gossipKey == null) {
            gossipKey = askServer(server -> server.keyring().keyInUse(keyOfRotation));
        }
        return gossipKey;
    }

    /** Asks at the cluster's address first, unless a client answers there. */
    private <T> T askServer(Function<AgentApi, T> question) {
        boolean client = cluster.answeringAgent()
                .filter(agent ->
                        alive(false).anyMatch(node -> node.member().name().equals(agent.node())))
                .isPresent();
        List<AgentApi> servers = Stream.concat(
                        Stream.of(cluster.answering()).filter(each -> !client),
                        alive(true).map(cluster::api))
                .toList();
        KeyturnException failure = new KeyturnException(
                ErrorCode.UNREACHABLE,
                "no live server is known",
                "check that Keyturn's token may read the servers' nodes");
        for (AgentApi server : servers) {
            try {
                return question.apply(server);
            } catch (ConnectionException e) {
                failure = e;
            }
        }
        throw failure;
    }

    /** Creates the token with a policy of its own, since node identities came after Consul 1.7. */
    private TokenWithSecret createAgentToken(JoinRecord token, String accessor) {
        String node = token.terms().node();
        String policy = "keyturn-node-" + node.replace('.', '_') + "-" + token.id();
        List<Permission> rights = List.of(Permission.write("node", node), Permission.read("service", ""));
        String description = "Lets the agent of " + node + " register its node";
        cluster.acl().createPolicy(policy, description, rights, cluster.datacenters());
        AclToken fields = AclToken.withPolicy(accessor, "Agent token for " + node, policy, null);
        return cluster.acl().createAndRead(new TokenWithSecret(fields, Secret.randomUuid()));
    }

    private AgentNames names() {
        // A server that has died is soon marked as having left.
        return new AgentNames(cluster.saved(), cluster.members());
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
