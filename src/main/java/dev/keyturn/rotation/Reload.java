package dev.keyturn.rotation;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.Agent;
import dev.keyturn.cluster.Loan;
import dev.keyturn.consul.DataFolder;
import dev.keyturn.consul.Definition;
import dev.keyturn.consul.HealthCheck;
import dev.keyturn.consul.Registrations;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Makes an agent read its configuration again. Consul 1.7 then starts every check from a configuration file afresh,
 * as critical unless the file says otherwise, so agents are reloaded one at a time and each is waited for.
 */
final class Reload {
    private Reload() {}

    /** The checks that come from the agent's configuration files. */
    static List<HealthCheck> affected(Agent agent, DataFolder data) {
        Set<String> stored = data.definitions().stream()
                .filter(Definition::isCheck)
                .map(Definition::id)
                .collect(toSet());
        return agent.api().registrations().all().stream()
                .flatMap(each -> each.checks().stream())
                .filter(check -> !check.isCritical() && !stored.contains(check.id()))
                .toList();
    }

    static void check(Agent agent, DataFolder data, Findings findings) {
        if (!agent.info().persistsTokens()) {
            findings.add(forgetful(agent));
        }
        List<HealthCheck> checks = affected(agent, data);
        if (!checks.isEmpty() && agent.info().resetsChecksOnReload()) {
            findings.add(resetting(agent, checks));
        }
    }

    /** Returns once what was passing is again. */
    static void carryOut(Run run, Agent agent, DataFolder data) {
        Findings findings = new Findings();
        check(agent, data, findings);
        Findings.open(findings.blockers, run.now().terms().accepted()).stream()
                .findFirst()
                .ifPresent(blocker -> {
                    throw new KeyturnException(
                            blocker.code().word(),
                            blocker.message(),
                            "resume with --accept " + blocker.code().word() + " to reload it all the same");
                });
        synchronized (run.around.restarts()) {
            run.cancellation.check();
            List<HealthCheck> before = affected(agent, data);
            agent.api().services().reload();
            // A process reports a TTL check at its own pace, which may be slow.
            try (Loan loan = new Loan(
                    run.cluster(),
                    agent.node(),
                    agent.api().registrations().all(),
                    run.pace().patience())) {
                before.forEach(check -> agent.api().services().reportAgain(check, loan::secret));
            }
            Set<String> failing = new TreeSet<>();
            if (!run.cancellation.waitUntil(run.pace().recovery(), () -> {
                Registrations now = agent.api().registrations();
                failing.clear();
                before.stream()
                        .map(HealthCheck::id)
                        .filter(id -> now.withPart(id)
                                .flatMap(each -> each.check(id))
                                .filter(HealthCheck::isCritical)
                                .isPresent())
                        .forEach(failing::add);
                return failing.isEmpty();
            })) {
                throw new KeyturnException(
                        "not-recovered",
                        "after its reload, " + agent.name() + " still has " + PlainText.few(failing) + " critical",
                        "look at those checks");
            }
        }
    }

    private static Blocker forgetful(Agent agent) {
        return new Blocker(
                Blocker.Code.AGENT_WOULD_FORGET,
                agent.name()
                        + " has to be reloaded for what its configuration registers, and would forget any token that was set through its API",
                "set acl.enable_token_persistence on it, or accept this if its configuration has all its tokens");
    }

    private static Blocker resetting(Agent agent, List<HealthCheck> checks) {
        return new Blocker(
                Blocker.Code.RELOAD_RESETS_CHECKS,
                agent.name() + " has to be reloaded for what its configuration registers, and Consul "
                        + agent.info().version() + " then resets these checks: "
                        + PlainText.few(checks.stream().map(HealthCheck::id).toList()),
                "accept this if each of those services has instances on other nodes, or take that node out of traffic first");
    }
}
