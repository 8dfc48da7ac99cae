package dev.keyturn.cluster.route;

import dev.keyturn.cluster.saved.AgentAddress;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.net.Endpoint;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Chooses the route to each member: its host's own, then an override, then a cluster address that is this node's, then the port rule. */
public final class Routes {
    private final SavedConsul saved;
    private final HostAccess hosts;
    private final Endpoint answering;
    private final @Nullable AgentInfo answerer;
    private final Map<Member, Route> chosen = new ConcurrentHashMap<>();

    /** The answerer is the agent at the cluster's address, or null if it would not describe itself. */
    public Routes(SavedConsul saved, HostAccess hosts, Endpoint answering, @Nullable AgentInfo answerer) {
        this.hosts = hosts;
        this.saved = saved;
        this.answering = answering;
        this.answerer = answerer;
    }

    public Optional<AgentInfo> answerer() {
        return Optional.ofNullable(answerer);
    }

    public String domain() {
        return answerer == null ? "consul" : answerer.domain();
    }

    public Route to(Member member) {
        return chosen.computeIfAbsent(member, this::choose);
    }

    private Route choose(Member member) {
        NodeId id = new NodeId(member.datacenter(), member.name());
        boolean tls = answering.tls() || !answering.socket().isEmpty() || !Endpoint.isLoopback(member.address());
        int port = port(tls);
        Optional<Route> onHost = hosts.route(new NodeAddress(id, member.address()), port(true));
        if (onHost.isPresent()) {
            return onHost.get();
        }
        for (AgentAddress override : saved.agentAddresses()) {
            if (override.covers(id)) {
                return new Route(
                        override.endpoint(member.name(), member.address(), port), Route.Origin.OVERRIDE, saved.via());
            }
        }
        // Any other address might be a load balancer, which answers as a different node each time.
        boolean direct =
                Endpoint.isLoopback(answering.host()) || answering.host().equals(member.address());
        if (direct && answerer != null && id.equals(new NodeId(answerer.datacenter(), answerer.node()))) {
            return new Route(answering, Route.Origin.CLUSTER_ADDRESS, saved.via());
        }
        return new Route(new Endpoint(tls, member.address(), port), Route.Origin.PORT_RULE, saved.via());
    }

    private int port(boolean tls) {
        if (saved.agentPort() != null) {
            return saved.agentPort();
        }
        int reported = answerer == null ? 0 : tls ? answerer.httpsPort() : answerer.httpPort();
        if (reported > 0) {
            return reported;
        }
        return tls == answering.tls() ? answering.port() : ConsulForm.HTTPS_PORT;
    }
}
