package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.Agent;
import dev.keyturn.cluster.Node;
import dev.keyturn.consul.AgentInfo;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.net.FanOut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The last phase: removes the outgoing token and watches. Whoever catches what it throws puts the token back. */
final class Trial {
    static final Duration POLL = Duration.ofMillis(500);
    static final List<Permission> HEALTH_RIGHTS = List.of(Permission.read("node", ""), Permission.read("service", ""));
    private static final Duration GLANCE = Duration.ofMillis(50);

    private final Run run;
    private final TokenLife life;
    private final Side side;

    Trial(Run run) {
        this.run = run;
        this.life = new TokenLife(run);
        this.side = run.now().outgoing();
    }

    static Duration listeningTime(Terms terms, Pace pace) {
        return Durations.longer(
                pace.drain(), Durations.shorter(requireNonNullElse(terms.trial(), pace.listening()), pace.listening()));
    }

    void hold() {
        run.commit(edit -> {
            edit.phase = Rotation.Phase.TRIAL;
            edit.unchecked.clear();
        });
        if (life.isRemoved(side)) {
            if (!run.now().removed().contains(side)
                    && (side == Side.OLD || run.now().issued())) {
                run.note("There was no trial: " + side.words() + " had expired, or somebody else had removed it.");
            }
            return;
        }
        // The cluster's credential may have been changed to the outgoing token since the plan.
        CredentialPlace.changeOver(run);
        if (run.now().reverse() && !run.now().issued()) {
            // Keyturn never finished creating it, so nobody was told of it.
            remove(null, Set.of());
        } else if (run.now().terms().skipsWatching()) {
            run.doing("Letting requests with " + side.words() + " drain");
            run.cancellation.pause(run.pace().drain());
            remove(null, Set.of());
            run.note("Nothing was watched after the removal of " + side.words() + ".");
        } else {
            try (LogWatch logs = new LogWatch(run.cluster(), run.now().keepsEmptied(side))) {
                removeAndWatch(logs);
            }
        }
    }

    private void removeAndWatch(LogWatch logs) {
        List<Node> nodes = run.cluster().nodes();
        if (run.now().baseline() != null) {
            // Refusals that an earlier trial left in the agents' caches must not pass for old damage.
            new Propagation(run).toAgents(side);
        }
        List<Unchecked> unchecked = new ArrayList<>(logs.open(nodes));
        if (nodes.isEmpty()) {
            unchecked.add(new Unchecked("agents", "not watched: Keyturn's token may not read any node"));
        }
        run.cluster()
                .lacking(HEALTH_RIGHTS)
                .forEach(right -> unchecked.add(new Unchecked(
                        "health", "watched only in part: Keyturn's token lacks " + right + " for all names")));
        List<Permission> writes = logs.agents().stream()
                .map(agent -> Permission.write("node", agent.name()))
                .toList();
        Set<String> markable = writes.stream().map(Permission::segment).collect(Collectors.toCollection(TreeSet::new));
        for (Permission right : run.cluster().lacking(writes)) {
            markable.remove(right.segment());
            unchecked.add(new Unchecked(right.segment(), "its sync cannot be seen: Keyturn's token lacks " + right));
        }
        run.record(edit -> edit.unchecked.addAll(unchecked));

        run.doing("Learning what is already broken, while " + side.words() + " still works");
        DamageWatch damage = new DamageWatch(run, logs);
        remove(damage.learn(listeningTime(run.now().terms(), run.pace())), markable);
        Deadline sinceRemoval = Deadline.after(Duration.ZERO);
        FanOut.forEach(
                markable, node -> run.cluster().catalog().mark(node, run.now().markerKey()));
        watch(logs, damage, sinceRemoval, nodes.size());
        Markers.clear(run);
    }

    /** Journals the token as it is at this moment, with the intent, and only then removes it. */
    private void remove(@Nullable Baseline baseline, Set<String> markers) {
        run.cancellation.check();
        WholeToken staying = life.read(side.other()).orElse(null);
        WholeToken live = life.read(side).orElse(run.outgoing());
        if (staying == null && !run.now().deliveries().isEmpty()) {
            throw new KeyturnException(
                    "token-gone",
                    side.other().words() + " is gone, so " + side.words() + " stays",
                    run.now().reverse() ? "" : "roll back, then rotate again");
        }
        if (staying != null && side == Side.OLD) {
            requireSameGrants(live, staying);
        }
        boolean emptied = run.now().keepsEmptied(side);
        run.commit(
                edit -> {
                    edit.token(side, live);
                    edit.removed.add(side);
                    edit.markers.addAll(markers);
                    edit.baseline = baseline;
                },
                run.activity(
                        "token-removed",
                        (emptied ? "Taking every grant from " : "Deleting ") + side.words() + ", " + live.accessor()));
        life.remove(side);
    }

    private void requireSameGrants(WholeToken old, WholeToken successor) {
        List<String> differences = old.token().differences(successor.token());
        if (!differences.isEmpty() && !run.now().differenceAccepted()) {
            throw new KeyturnException(
                    Pause.GRANTS_CHANGED,
                    "one of the two tokens has been edited, and they now differ in " + String.join(", ", differences),
                    "make them alike and resume, or accept the difference");
        }
    }

    private void watch(LogWatch logs, DamageWatch damage, Deadline sinceRemoval, int nodes) {
        Duration chosen = run.now().terms().trial();
        Duration cached = longest(logs, AgentInfo::tokenTtl).plus(run.pace().drain());
        Duration most = chosen != null
                ? chosen
                : Durations.longer(
                        cached,
                        longest(logs, info -> info.longestSyncGap(nodes))
                                .plus(run.pace().proof()));
        Set<String> unsynced = new TreeSet<>(run.now().markers());
        Deadline afterLastSync = null;
        while (true) {
            stopOn(damage.inHealth());
            logs.mend()
                    .forEach(name -> run.note("The log of " + name
                            + " broke off during the trial and was opened again; a line may have been missed."));
            unsynced.retainAll(run.cluster().catalog().nodesMarked(run.now().markerKey()));
            unsynced.removeAll(logs.syncedInVain());
            stopOn(damage.inLogs());
            if (unsynced.isEmpty() && afterLastSync == null) {
                // An agent writes its node first, and its services and checks after.
                afterLastSync = Deadline.after(run.pace().drain());
            }
            Duration elapsed = sinceRemoval.elapsed();
            if (elapsed.compareTo(most) >= 0
                    || (chosen == null
                            && afterLastSync != null
                            && afterLastSync.hasPassed()
                            && elapsed.compareTo(cached) >= 0)) {
                break;
            }
            int watched = run.now().markers().size();
            run.doing("Watching with " + side.words() + " removed, for " + (chosen == null ? "up to " : "")
                    + roundedUp(most.minus(elapsed)) + " more: " + (watched - unsynced.size()) + " of "
                    + PlainText.count(watched, "agent") + " synced, no damage");
            for (Deadline next = Deadline.after(Durations.shorter(POLL, most.minus(elapsed))); !next.hasPassed(); ) {
                run.cancellation.pause(Durations.shorter(GLANCE, next.remaining()));
                stopOn(damage.inLogs());
            }
        }
        report(logs, unsynced, sinceRemoval.elapsed());
    }

    private void report(LogWatch logs, Set<String> unsynced, Duration elapsed) {
        run.note("The trial watched health and the logs of "
                + PlainText.count(logs.agents().size(), "agent") + " for " + Durations.roughly(elapsed)
                + ", and saw no new damage.");
        Duration ttl = longest(logs, AgentInfo::tokenTtl);
        boolean outlastedCaches = elapsed.compareTo(ttl) >= 0;
        run.record(edit -> edit.coverage = unsynced.isEmpty() && outlastedCaches && edit.unchecked.isEmpty()
                ? Rotation.Coverage.FULL
                : Rotation.Coverage.PARTIAL);
        if (run.now().terms().trial() == null) {
            run.record(edit -> unsynced.forEach(
                    node -> edit.unchecked.add(new Unchecked(node, "it did not sync during the trial"))));
        } else if (!unsynced.isEmpty()) {
            run.warn("Not checked, because the trial ended before they had synced: " + PlainText.few(unsynced) + ".");
        }
        if (!outlastedCaches) {
            run.warn("Not checked: agents cache a token for " + Durations.format(ttl)
                    + ", so a missed holder may have outlasted the trial.");
        }
    }

    private void stopOn(Map<String, String> damage) {
        if (damage.isEmpty()) {
            return;
        }
        Baseline baseline = requireNonNull(run.now().baseline());
        run.record(edit -> edit.baseline = new Baseline(baseline.excused(), Set.copyOf(damage.keySet())));
        throw new KeyturnException(
                Pause.TRIAL_DAMAGE,
                "the trial saw damage: " + PlainText.few(damage.values()),
                "add the holder that was missed and resume, or accept the damage if it is unrelated");
    }

    /** In steps of ten seconds or a minute, so that a terminal is not flooded. */
    private static String roundedUp(Duration left) {
        long step = left.toMinutes() < 3 ? 10_000 : 60_000;
        return Durations.format(Duration.ofMillis((left.toMillis() + step - 1) / step * step));
    }

    private static Duration longest(LogWatch logs, Function<AgentInfo, Duration> setting) {
        return logs.agents().stream().map(Agent::info).map(setting).reduce(Duration.ZERO, Durations::longer);
    }
}
