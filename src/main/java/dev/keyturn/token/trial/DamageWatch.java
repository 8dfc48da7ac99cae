package dev.keyturn.token.trial;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.consul.catalog.CatalogApi;
import dev.keyturn.consul.service.HealthCheck;
import dev.keyturn.ghost.CatalogComparison;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.journal.Baseline;
import dev.keyturn.token.journal.Damage;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TrialLength;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells new damage from what was broken already, in the catalog's health and in the agents' logs. */
final class DamageWatch {
    private static final int GRACE_IN_DRAINS = 3;

    private final Map<String, Deadline> grace = new HashMap<>();
    private final RotationRun run;
    private final CatalogApi catalog;
    private final LogWatch logs;
    private final Set<String> excused = new HashSet<>();
    private final Set<String> heardBefore = new LinkedHashSet<>();
    private final Duration length;
    private final UnrelatedRefusals noise;
    private Set<String> passing = Set.of();
    private List<Damage> unrecovered = List.of();
    private Set<String> unexplained = Set.of();

    DamageWatch(RotationRun run, LogWatch logs) {
        this.length = TrialLength.listeningTime(run.now().terms(), run.pace());
        this.noise = new UnrelatedRefusals(length, excused);
        this.run = run;
        this.catalog = run.cluster().catalog();
        this.logs = logs;
    }

    /**
     * Looks and listens while the outgoing token still works. After an earlier trial, what is broken may be that
     * trial's doing, so only refusals, which a live token cannot cause, are added to its baseline.
     */
    void learn(Set<String> dead) {
        // Gossip takes some seconds to notice.
        dead.forEach(node -> excused.add("check " + node + " serfHealth"));
        Baseline earlier = run.now().baseline();
        Set<String> outOfSync = earlier == null ? outOfSync() : Set.of();
        excused.addAll(earlier == null ? Set.of() : earlier.excused());
        Deadline least = run.deadline(length);
        Deadline most = run.deadline(Durations.longer(length, run.pace().listening()));
        List<HealthCheck> failing;
        while (true) {
            List<HealthCheck> checks = catalog.checks();
            passing = checks.stream()
                    .filter(HealthCheck::isPassing)
                    .map(DamageWatch::key)
                    .collect(toSet());
            failing = checks.stream()
                    .filter(check -> !check.isPassing() && !excused.contains(key(check)))
                    .toList();
            if (earlier == null) {
                checks.stream().filter(check -> !check.isPassing()).forEach(check -> excused.add(key(check)));
            }
            if (least.hasPassed() && (earlier == null || failing.isEmpty() || most.hasPassed())) {
                break;
            }
            run.pause(Durations.shorter(Trial.POLL, least.hasPassed() ? Trial.POLL : least.remaining()));
            logs.mend();
            learnFromLogs();
        }
        if (earlier != null) {
            unrecovered = failing.stream()
                    .map(check -> new Damage(key(check), name(check) + " is " + check.status()))
                    .toList();
            unexplained = earlier.unexplained();
        }
        if (!outOfSync.isEmpty()) {
            // A difference that is gone at the second look was ordinary lag.
            outOfSync().stream().filter(outOfSync::contains).forEach(excused::add);
        }
        learnFromLogs();
    }

    /** Whatever the logs have refused until now, they have refused for another token. */
    void learnFromLogs() {
        for (LogWatch.Heard heard : logs.drain()) {
            heardBefore.add(words(heard));
            if (UnrelatedRefusals.concerns(heard)) {
                noise.learn(heard);
            } else {
                excused.add(heard.key());
            }
        }
    }

    /** Returns what was refused before the removal, in words. */
    Set<String> heardBefore() {
        return heardBefore;
    }

    Baseline baseline() {
        return new Baseline(Set.copyOf(excused), Set.of(), unexplained);
    }

    /** Returns the checks that began to fail during or after an earlier trial, and have not recovered with the token back. */
    List<Damage> unrecovered() {
        return unrecovered;
    }

    /** Returns the requests that an earlier trial saw refused, if no holder has been added for them and they were not accepted. */
    List<String> unexplainedRequests() {
        return unexplained.stream()
                .map(key -> key.substring("log ".length()))
                .sorted()
                .toList();
    }

    UnrelatedRefusals noise() {
        return noise;
    }

    /** Returns the refusals since the last call that nothing from before the removal explains. Costs no call. */
    List<LogWatch.Heard> inLogs() {
        return logs.drain().stream()
                .filter(each ->
                        UnrelatedRefusals.concerns(each) ? !noise.explains(each) : !excused.contains(each.key()))
                .toList();
    }

    /**
     * Checks that passed until the removal and no longer do. One that recovers within moments, with the token still gone,
     * did not fail for want of it. A check that is registered later is not judged.
     */
    List<Damage> inHealth() {
        List<HealthCheck> failing = catalog.checks().stream()
                .filter(check -> !check.isPassing() && passing.contains(key(check)) && !excused.contains(key(check)))
                .toList();
        grace.keySet().retainAll(failing.stream().map(DamageWatch::key).collect(toSet()));
        return failing.stream()
                .filter(check -> check.isNodeLiveness()
                        || grace.computeIfAbsent(
                                        key(check),
                                        key -> run.deadline(run.pace().drain().multipliedBy(GRACE_IN_DRAINS)))
                                .hasPassed())
                .map(check -> new Damage(key(check), name(check) + " turned " + check.status()))
                .toList();
    }

    /** Returns whether a check has just begun to fail, and it is too soon to tell why. */
    boolean isInDoubt() {
        return !grace.isEmpty();
    }

    /** Registrations on which agent and catalog disagree: the ghosts that each sync will log as blocked. */
    private Set<String> outOfSync() {
        return FanOut.flatMap(
                        logs.agents(),
                        agent -> CatalogComparison.read(run.cluster(), agent).stream()
                                .filter(each -> !each.agrees())
                                .flatMap(each -> each.parts().stream())
                                .map(id -> Damage.logKey(agent.name(), id))
                                .toList())
                .stream()
                .collect(toSet());
    }

    private static String key(HealthCheck check) {
        return "check " + check.node() + " " + check.id();
    }

    private static String name(HealthCheck check) {
        return check.isNodeLiveness() ? "node " + check.node() : "check " + check.id() + " on " + check.node();
    }

    private static String words(LogWatch.Heard heard) {
        return heard.node() + " logged: " + heard.refusal().words();
    }
}
