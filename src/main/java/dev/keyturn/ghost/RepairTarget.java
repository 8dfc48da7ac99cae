package dev.keyturn.ghost;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.TemporaryToken;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Registrations;
import dev.keyturn.net.FanOut;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The registration that a repair is about, as it stands now.
 *
 * @param member null for a node that has no agent, or no longer has one
 * @param agent null unless the agent is up and could be reached
 * @param sides the registration and then any sidecar of it; empty if neither side has it
 * @param patience for an agent to sync
 */
record RepairTarget(
        ConsulCluster cluster,
        String node,
        String id,
        @Nullable Node member,
        @Nullable Agent agent,
        List<CatalogComparison> sides,
        Duration patience,
        @Nullable TemporaryToken loan) {
    static RepairTarget find(ConsulCluster whole, Repair.Request request, Duration patience) {
        List<Node> nodes = whole.nodes();
        List<Node> named = nodes.stream()
                .filter(each -> each.name().equalsIgnoreCase(request.node())
                        || each.id().toString().equalsIgnoreCase(request.node()))
                .toList();
        List<Node> matching = named.isEmpty() && !request.node().matches(".*[*?].*")
                ? ConsulCluster.select(new NodePattern(request.node()), nodes)
                : named;
        if (matching.size() > 1) {
            throw new BadInputException(
                    "several datacenters have a node " + request.node(),
                    "write one of "
                            + PlainText.few(matching.stream().map(Node::name).toList()));
        }
        Node member = matching.stream().findFirst().orElse(null);
        String node = member == null ? request.node() : member.name();
        ConsulCluster cluster = whole.around(node);
        Registrations catalog = cluster.catalog().registrations(node);
        if (member == null && catalog.all().isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.UNKNOWN_NODE,
                    "no node '" + PlainText.hideSecrets(node) + "' has anything registered",
                    "'keyturn ghosts scan' shows each ghost's node");
        }
        Agent agent = member == null ? null : cluster.agentIfReachable(member).orElse(null);
        Registrations own = agent == null ? Registrations.NONE : agent.api().registrations();
        List<CatalogComparison> all = CatalogComparison.of(own, catalog);
        Function<String, Optional<CatalogComparison>> byId =
                id -> all.stream().filter(each -> each.id().equals(id)).findFirst();
        Optional<CatalogComparison> main = byId.apply(request.id());
        Optional<CatalogComparison> sidecar = main.flatMap(
                        each -> own.sidecarOf(each.id()).or(() -> catalog.sidecarOf(each.id())))
                .flatMap(each -> byId.apply(each.id()));
        return new RepairTarget(
                cluster,
                node,
                request.id(),
                member,
                agent,
                Stream.concat(main.stream(), sidecar.stream()).toList(),
                patience,
                member == null
                        ? null
                        : new TemporaryToken(
                                cluster,
                                member,
                                Stream.concat(main.stream(), sidecar.stream())
                                        .map(CatalogComparison::either)
                                        .toList(),
                                patience));
    }

    /** What the agent is told to make the change with. */
    Secret token() {
        return requireNonNull(loan).secret();
    }

    CatalogComparison main() {
        if (sides.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.UNKNOWN_SERVICE,
                    "neither the catalog nor the agent has '" + id + "' on " + node,
                    "give the service's ID, which may differ from its name; 'keyturn ghosts scan' shows it");
        }
        return sides.get(0);
    }

    /** The agent runs, and Keyturn cannot reach it. */
    boolean isOutOfReach() {
        return agent == null && member != null && member.member().alive();
    }

    Optional<Registration> listed(String registration) {
        return cluster.catalog().registrations(node).find(registration);
    }

    void requireOwnRights(Stream<CatalogComparison> parts) {
        List<Permission> lacking = cluster.lacking(parts.flatMap(each -> each.either().rights(node).stream())
                .distinct()
                .toList());
        if (!lacking.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.KEYTURN_LACKS_RIGHTS,
                    "Keyturn's token lacks " + lacking.get(0),
                    "add that to its policy, or connect with another token");
        }
    }

    /** The servers first, because an agent remembers a refusal. */
    void awaitAccepted(Agent agent, Secret token) {
        FanOut.forEach(
                cluster.nodes().stream().filter(each -> each.member().server()).toList(),
                server -> cluster.agentIfReachable(server)
                        .ifPresent(reached -> Cancellation.never()
                                .waitUntil(
                                        patience,
                                        () -> reached.api().acl().resolve(token).isPresent())));
        if (!Cancellation.never()
                .waitUntil(
                        agent.info().tokenTtl().plus(patience),
                        () -> agent.api().accepts(token, null))) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_NOT_ACCEPTED,
                    agent.name() + " does not know the token",
                    "check its connection to the servers");
        }
    }

    void verify(String expected, BooleanSupplier shown) {
        if (!Cancellation.never().waitUntil(patience, shown)) {
            throw new KeyturnException(
                    ErrorCode.REPAIR_UNPROVEN,
                    "after " + Durations.format(patience) + ", the catalog still does not show " + expected,
                    "check the log of " + node + ", then repeat the repair");
        }
    }

    static String words(List<CatalogComparison> parts) {
        return parts.stream().map(each -> each.either().words()).collect(joining(" and "));
    }
}
