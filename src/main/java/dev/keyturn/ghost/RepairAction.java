package dev.keyturn.ghost;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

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
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Registrations;
import dev.keyturn.net.FanOut;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one kind of repair for one registration, as it stands now. Constructing one reads, and refuses what cannot be
 * done. Each may be repeated. Closing it deletes any token that was lent to the agent.
 */
abstract sealed class RepairAction implements AutoCloseable
        permits QuarantineRepair, ReleaseRepair, RemovalRepair, ReregisterRepair {
    final ConsulCluster cluster;
    final String node;
    final String id;
    /** This is null for a node that has no agent, or no longer has one. */
    final @Nullable Node member;
    /** This is null unless the agent is up and could be reached. */
    final @Nullable Agent agent;
    /** The registration comes first, and then any sidecar of it. There is none if neither agent nor catalog has it. */
    final List<CatalogComparison> sides;
    /** An agent may take this long to sync. */
    final Duration patience;

    private final @Nullable TemporaryToken loan;

    RepairAction(ConsulCluster whole, Repair.Request request, Duration patience) {
        this.id = request.id();
        this.patience = patience;
        member = memberNamed(request.node(), whole.nodes());
        node = member == null ? request.node() : member.name();
        cluster = whole.around(node);
        Registrations catalog = cluster.catalog().registrations(node);
        if (member == null && catalog.all().isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.UNKNOWN_NODE,
                    "no node '" + PlainText.hideSecrets(node) + "' has anything registered",
                    "'keyturn ghosts scan' shows each ghost's node");
        }
        agent = member == null ? null : cluster.agentIfReachable(member).orElse(null);
        sides = CatalogComparison.withSidecar(
                id, agent == null ? Registrations.NONE : agent.api().registrations(), catalog);
        List<Registration> parts = sides.stream().map(CatalogComparison::either).toList();
        loan = member == null ? null : new TemporaryToken(cluster, member, parts, patience);
    }

    abstract List<String> steps();

    abstract List<String> warnings();

    /** Returns once the catalog shows the result, and says what it shows. */
    abstract String carryOut();

    private static @Nullable Node memberNamed(String name, List<Node> nodes) {
        List<Node> named = nodes.stream()
                .filter(each -> each.name().equalsIgnoreCase(name)
                        || each.id().toString().equalsIgnoreCase(name))
                .toList();
        List<Node> matching = named.isEmpty() && !name.matches(".*[*?].*")
                ? ConsulCluster.select(new NodePattern(name), nodes)
                : named;
        if (matching.size() > 1) {
            throw new BadInputException(
                    "several datacenters have a node " + name, "write one of " + PlainText.few(matching, Node::name));
        }
        return matching.stream().findFirst().orElse(null);
    }

    /** Returns the token with which the agent is told to make the change. */
    Secret lentToken() {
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

    Registration registration() {
        return main().either();
    }

    /** Returns words such as "service web-1 on n1". */
    String words() {
        return registration().words() + " on " + node;
    }

    /** Tells whether the node has an agent, which is down or out of reach. */
    boolean isAgentMissing() {
        return agent == null && member != null;
    }

    /** Tells whether the agent runs, and Keyturn cannot reach it. */
    boolean isOutOfReach() {
        return agent == null && member != null && member.member().alive();
    }

    Optional<Registration> listed(String registration) {
        return cluster.catalog().registrations(node).find(registration);
    }

    boolean mayWriteAcls() {
        return cluster.may(Permission.write("acl", ""));
    }

    /** Returns the description of the token with which a quarantine of that registration begins. */
    String quarantineDescription(String registration) {
        return AclToken.QUARANTINE_OF + registration + " on " + node;
    }

    List<AclToken> quarantineTokens() {
        Set<String> descriptions = Stream.concat(Stream.of(id), sides.stream().map(CatalogComparison::id))
                .map(this::quarantineDescription)
                .collect(toSet());
        List<AclToken> all = mayWriteAcls() ? cluster.acl().tokens() : List.of();
        return all.stream()
                .filter(each -> descriptions.contains(each.description()))
                .toList();
    }

    List<Permission> rightsFor(List<CatalogComparison> parts) {
        return parts.stream()
                .flatMap(each -> each.either().rights(node).stream())
                .distinct()
                .toList();
    }

    void requireOwnRights(List<CatalogComparison> parts) {
        List<Permission> lacking = cluster.lacking(rightsFor(parts));
        if (!lacking.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.KEYTURN_LACKS_RIGHTS,
                    "Keyturn's token lacks " + lacking.get(0),
                    "add that to its policy, or connect with another token");
        }
    }

    /** Waits for the servers first, because an agent remembers a refusal. */
    void awaitAccepted(Secret token) {
        Agent reached = requireNonNull(agent);
        Cancellation never = Cancellation.never();
        List<Node> servers =
                cluster.nodes().stream().filter(each -> each.member().server()).toList();
        FanOut.forEach(servers, each -> {
            if (cluster.agentIfReachable(each).isPresent()) {
                never.waitUntil(
                        patience, () -> cluster.api(each).acl().resolve(token).isPresent());
            }
        });
        Duration remembered = reached.info().tokenTtl().plus(patience);
        if (!never.waitUntil(remembered, () -> reached.api().accepts(token, null))) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_NOT_ACCEPTED,
                    node + " does not know the token",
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

    @Override
    public void close() {
        if (loan != null) {
            loan.close();
        }
    }
}
