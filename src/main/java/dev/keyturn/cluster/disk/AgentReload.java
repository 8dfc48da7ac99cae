package dev.keyturn.cluster.disk;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.TemporaryToken;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.StoredRegistration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes an agent read its configuration again. Consul 1.7 then starts every check from a configuration file afresh,
 * as critical unless the file says otherwise, so agents are reloaded one at a time and each is waited for.
 *
 * @param disk null without host access, when nothing is known of where its checks come from
 */
public record AgentReload(
        ConsulCluster cluster, Agent agent, @Nullable AgentDisk disk) {
    /** The purpose follows "has to be reloaded for". */
    public List<Blocker> blockers(String purpose) {
        List<Blocker> blockers = new ArrayList<>();
        if (!agent.info().persistsTokens()) {
            blockers.add(forgetful(agent.name(), purpose));
        }
        List<HealthCheck> checks = agent.info().resetsChecksOnReload() ? affected() : List.of();
        if (!checks.isEmpty()) {
            String ids = PlainText.few(checks, HealthCheck::id);
            blockers.add(
                    new Blocker(
                            ErrorCode.RELOAD_RESETS_CHECKS,
                            agent.name() + " has to be reloaded for " + purpose + ", and Consul "
                                    + agent.info().version() + " then resets these checks: "
                                    + ids,
                            "accept this if each of those services has instances on other nodes, or take that node out of traffic first"));
        }
        if (mayAliasAnotherNode()) {
            blockers.add(stalling(agent.name(), "is reloaded for " + purpose));
        }
        return blockers;
    }

    /** The action follows "while it". */
    public static Blocker stalling(String node, String action) {
        return new Blocker(
                ErrorCode.AGENT_WOULD_STALL,
                node + " may stall for a minute while it " + action
                        + ", as Consul does for an alias check of another node",
                "accept this if no TTL check there is that short, or take that node out of traffic first");
    }

    /** The API does not show which node a check aliases. A sidecar's own check aliases its service. */
    private boolean mayAliasAnotherNode() {
        List<Registration> aliasing = agent.api().registrations().all().stream()
                .filter(each -> each.checks().stream().anyMatch(HealthCheck::isAlias))
                .toList();
        if (aliasing.isEmpty() || disk == null) {
            return aliasing.stream()
                    .anyMatch(each -> each.service() == null || !each.service().isProxy());
        }
        return disk.data().definitions().stream().anyMatch(StoredRegistration::aliasesAnotherNode)
                || disk.configuration().ownTexts().stream().anyMatch(AgentConfig::aliasesAnotherNode);
    }

    public static Blocker forgetful(String node, String purpose) {
        return new Blocker(
                ErrorCode.AGENT_WOULD_FORGET,
                node + " has to be reloaded for " + purpose
                        + ", and would forget any token that was set through its API",
                "set acl.enable_token_persistence on it, or accept this if its configuration has all its tokens");
    }

    /** Throws the first blocker that has not been accepted. */
    public void requireAccepted(String purpose, Set<ErrorCode> accepted) {
        Blocker.requireAccepted(blockers(purpose), accepted);
    }

    /** Returns the checks that were not critical, for {@link #awaitRecovery}. */
    public List<HealthCheck> begin(Duration patience, Duration commandLimit) {
        List<HealthCheck> before = affected();
        if (!cluster.hosts().reloadByCommand(NodeAddress.of(agent.node()), commandLimit)) {
            agent.api().services().reload();
        }
        // A process reports a TTL check at its own pace, which may be slow.
        if (!before.isEmpty() && agent.info().resetsChecksOnReload()) {
            try (TemporaryToken loan = new TemporaryToken(
                    cluster, agent.node(), agent.api().registrations().all(), patience)) {
                before.forEach(check -> agent.api().services().reportAgain(check, loan::secret));
            }
        }
        return before;
    }

    /** Returns once the checks that were passing pass again. */
    public void awaitRecovery(List<HealthCheck> before, Duration patience, Cancellation cancellation) {
        Set<String> watched = before.stream().map(HealthCheck::id).collect(toSet());
        Set<String> failing = new TreeSet<>();
        BooleanSupplier recovered = () -> {
            failing.clear();
            agent.api()
                    .registrations()
                    .checks()
                    .filter(check -> check.isCritical() && watched.contains(check.id()))
                    .forEach(check -> failing.add(check.id()));
            return failing.isEmpty();
        };
        if (!before.isEmpty() && !cancellation.waitUntil(patience, recovered)) {
            throw new KeyturnException(
                    ErrorCode.NOT_RECOVERED,
                    "after its reload, " + agent.name() + " still has " + PlainText.few(failing) + " critical",
                    "look at those checks");
        }
    }

    /** Returns the checks that come from the agent's configuration files. */
    private List<HealthCheck> affected() {
        List<HealthCheck> checks = agent.api()
                .registrations()
                .checks()
                .filter(check -> !check.isCritical())
                .toList();
        Set<String> stored = disk == null || checks.isEmpty()
                ? Set.of()
                : disk.data().definitions().stream()
                        .filter(StoredRegistration::isCheck)
                        .map(StoredRegistration::id)
                        .collect(toSet());
        return checks.stream().filter(check -> !stored.contains(check.id())).toList();
    }
}
