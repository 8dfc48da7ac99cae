package dev.keyturn.cluster.live;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.client.ConsulHttp;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.net.FanOut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the result of a connection test that reached the cluster.
 *
 * @param lacking the rights that a rotation needs and the token does not have
 */
public record ConnectionReport(
        ClusterIdentity identity,
        String version,
        AclToken token,
        List<Permission> lacking,
        List<String> otherDatacenters,
        List<AgentState> agents,
        List<NotChecked> failedAddresses) {

    /** The token that client agents are shown needs these rights, and no more. */
    public static final List<Permission> FOR_CLIENTS =
            List.of(Permission.write("agent", ""), Permission.read("node", ""), Permission.read("service", ""));

    private static final Duration REPLICATION = Duration.ofSeconds(5);
    private static final Permission ACL_WRITE = Permission.write("acl", "");
    // An empty name is matched by the rule for the empty prefix, which is to say for all.
    private static final List<Permission> NEEDED = List.of(
            ACL_WRITE, Permission.write("agent", ""), Permission.write("node", ""), Permission.read("service", ""));

    /** Holds an agent that was verified, or the reason why it was not. */
    public record AgentState(
            Node node, @Nullable AgentInfo info, @Nullable KeyturnException failure) {
        public static AgentState probe(ConsulCluster cluster, Node node) {
            try {
                return new AgentState(node, cluster.agent(node).info(), null);
            } catch (KeyturnException e) {
                return new AgentState(node, null, e);
            }
        }
    }

    /** Tests the connection and changes nothing. It throws the named failure if no address works. */
    public static ConnectionReport test(ConsulCluster cluster, boolean withAgents) {
        Secret weaker = cluster.saved().agentToken();
        if (weaker != null) {
            cluster.requireServersAtAddresses();
        }

        Set<ClusterIdentity> identities = ConcurrentHashMap.newKeySet();
        Map<ConsulHttp, KeyturnException> failures = FanOut.failures(cluster.shared.addresses, address -> {
            AclApi acl = new AclApi(address);
            acl.self();
            // The leader answered that. A follower goes by its own copy, which a token made just now may not have
            // reached.
            BooleanSupplier known = () -> acl.resolve(cluster.credential()).isPresent();
            Cancellation.never().waitUntil(REPLICATION, known);
            identities.add(ClusterIdentity.read(address));
        });

        if (identities.isEmpty()) {
            throw FailoverTransport.mostTelling(failures.values());
        }
        if (identities.size() > 1) {
            String places =
                    identities.stream().map(ClusterIdentity::toString).sorted().collect(joining(", and "));
            throw new KeyturnException(
                    ErrorCode.OTHER_CLUSTER,
                    "the addresses lead to different places: " + places,
                    "list addresses of one datacenter only, since any of them stands in for the others");
        }
        ClusterIdentity identity = identities.iterator().next();
        String datacenter = identity.datacenter();
        AclToken token = cluster.acl().self();
        Optional<AgentInfo> local = cluster.answeringAgent();
        List<String> datacenters = cluster.catalog().datacenters();
        List<NotChecked> troubles = new ArrayList<>();
        failures.forEach(
                (address, why) -> troubles.add(new NotChecked(address.endpoint().toString(), why.messageAndHint())));
        if (withAgents) {
            troubles.addAll(cluster.silentDatacenters());
            cluster.blindSpots().enterprise().ifPresent(troubles::add);
        }
        if (weaker != null) {
            weakness(cluster, weaker)
                    .ifPresent(why -> troubles.add(new NotChecked("the token for client agents", why)));
        }
        return new ConnectionReport(
                identity,
                local.map(AgentInfo::version).orElse("(version not readable)"),
                token,
                cluster.lacking(NEEDED),
                datacenters.stream().filter(each -> !each.equals(datacenter)).toList(),
                withAgents ? FanOut.map(cluster.nodes(), node -> AgentState.probe(cluster, node)) : List.of(),
                List.copyOf(troubles));
    }

    private static Optional<String> weakness(ConsulCluster cluster, Secret weaker) {
        if (!cluster.acl().exists(weaker)) {
            return Optional.of("Consul does not know it");
        }
        List<Permission> asked =
                Stream.concat(FOR_CLIENTS.stream(), Stream.of(ACL_WRITE)).toList();
        Set<Permission> allowed = cluster.acl().allowed(weaker, asked).orElse(Set.copyOf(FOR_CLIENTS));
        if (allowed.contains(ACL_WRITE)) {
            return Optional.of("it has acl:write, and so is no weaker");
        }
        return FOR_CLIENTS.stream()
                .filter(right -> !allowed.contains(right))
                .findFirst()
                .map(right -> "it lacks " + right + " for all names");
    }

    public ConnectionReport with(List<NotChecked> more) {
        List<NotChecked> all =
                Stream.concat(failedAddresses.stream(), more.stream()).toList();
        return new ConnectionReport(identity, version, token, lacking, otherDatacenters, agents, all);
    }

    public String datacenter() {
        return identity.datacenter();
    }

    public boolean canWriteAcls() {
        return !lacking.contains(ACL_WRITE);
    }

    public void requireAclWrite() {
        if (!canWriteAcls()) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_LACKS_ACL_WRITE,
                    "the token lacks acl:write, so it cannot rotate anything",
                    "use a token whose policy has acl = \"write\", or save the cluster as read-only (--read-only)");
        }
    }

    /** Returns everything that did not work, or could not be looked at. */
    public List<NotChecked> problems() {
        List<NotChecked> problems = new ArrayList<>(failedAddresses);
        if (!lacking.isEmpty()) {
            String rights = lacking.stream().map(Permission::toString).collect(joining(", "));
            String need =
                    "a rotation needs acl:write, and to deliver, prove and watch it needs the others for every name";
            problems.add(new NotChecked("token", "the token lacks " + rights + "; " + need));
        }
        for (AgentState agent : agents) {
            if (agent.failure() != null) {
                problems.add(new NotChecked(agent.node().name(), agent.failure().messageAndHint()));
            }
        }
        return problems;
    }
}
