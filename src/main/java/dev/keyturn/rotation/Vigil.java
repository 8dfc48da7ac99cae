package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.Agent;
import dev.keyturn.cluster.Node;
import dev.keyturn.consul.AgentInfo;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.net.FanOut;
import dev.keyturn.tokens.Holder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/** One removal of the outgoing token under watch, from learning what is already broken to the verdict. */
final class Vigil {
    private static final Duration GLANCE = Duration.ofMillis(50);

    private final Run run;
    private final Side side;
    private final LogWatch logs;
    private final List<Node> nodes;
    private final DamageWatch health;
    private final Baseline baseline;
    private final Blame blame;
    private final LockWatch locks;
    private final SyncWatch syncs;
    private final List<String> unseenDns;

    /** Listens and looks while the token still works. */
    Vigil(Run run, LogWatch logs, LastLook disks, Set<String> dead) {
        this.run = run;
        this.side = run.now().outgoing();
        this.logs = logs;
        this.nodes = run.cluster().nodes().stream()
                .filter(node -> !dead.contains(node.name()))
                .toList();
        List<Node> markable = openLogs();
        run.doing("Learning what is already broken, while " + side.words() + " still works");
        // A line that Keyturn causes and does not recognise is then noise from before, and is not taken for damage.
        causeRefusals(() -> false);
        this.health = new DamageWatch(run, logs);
        this.baseline = health.learn(Trial.listeningTime(run.now().terms(), run.pace()), dead);
        DnsWatch dns = new DnsWatch(run, logs);
        requireNone(dns.stillHolding(disks, baseline.excused()));
        this.unseenDns = dns.unseen(disks);
        this.blame = new Blame(run, logs, disks, nodes);
        List<Unchecked> agentless = blame.agentlessInReach();
        run.record(edit -> edit.unchecked.addAll(agentless));
        this.locks = new LockWatch(run, nodes, baseline.excused());
        this.syncs = new SyncWatch(run, logs, markable, blame.candidates(markable, baseline.excused()));
    }

    void announce(RotationEdit edit) {
        edit.baseline = baseline;
        syncs.announce(edit);
    }

    /** Throws on damage. False if the token has been restored to clear up a doubt, and has to be tried again. */
    boolean watch() {
        Deadline sinceRemoval = run.deadline(Duration.ZERO);
        syncs.mark();
        Duration chosen = run.now().terms().trial();
        Duration cached = longest(AgentInfo::tokenTtl).plus(run.pace().drain());
        Duration most = chosen != null ? chosen : Durations.longer(cached, longestSync());
        Duration least =
                Durations.longer(cached, locks.longestLife().plus(run.pace().drain()));
        Deadline afterLastSync = null;
        while (true) {
            stopOn(health.inHealth());
            logs.mend()
                    .forEach(name -> run.note("The log of " + name
                            + " broke off during the trial and was opened again; a line may have been missed."));
            stopOn(locks.lost(sinceRemoval.elapsed(), logs));
            syncs.look().forEach(blame::weigh);
            if (hearsOfSuspects()) {
                secondOpinion();
                return false;
            }
            if (syncs.open().isEmpty() && afterLastSync == null) {
                afterLastSync = run.deadline(run.pace().drain());
            }
            Duration elapsed = sinceRemoval.elapsed();
            boolean over = elapsed.compareTo(most) >= 0
                    || (chosen == null
                            && afterLastSync != null
                            && afterLastSync.hasPassed()
                            && elapsed.compareTo(least) >= 0);
            if (over
                    && (!health.isInDoubt()
                            || elapsed.compareTo(most.plus(run.pace().proof())) >= 0)) {
                break;
            }
            Duration left = over ? Trial.POLL : most.minus(elapsed);
            run.doing("Watching with " + side.words() + " removed, for " + (chosen == null ? "up to " : "")
                    + roundedUp(left) + " more: "
                    + (syncs.watched() - syncs.open().size()) + " of " + PlainText.count(syncs.watched(), "agent")
                    + " synced, no damage");
            for (Deadline next = run.deadline(Durations.shorter(Trial.POLL, left));
                    !next.hasPassed() && !hearsOfSuspects(); ) {
                run.pause(Durations.shorter(GLANCE, next.remaining()));
            }
        }
        Duration watched = sinceRemoval.elapsed();
        causeRefusals(this::hearsOfSuspects);
        if (hearsOfSuspects()) {
            secondOpinion();
            return false;
        }
        report(watched);
        return true;
    }

    /** Waits until each log has shown a refusal that was caused on purpose, and so has been read up to this moment. */
    private void causeRefusals(BooleanSupplier reasonToStop) {
        logs.causeRefusals();
        run.cancellation.waitUntil(
                run.pace().proof(), () -> logs.withoutRefusal().isEmpty() || reasonToStop.getAsBoolean());
    }

    /** Deleting the token to see it happen would only take DNS down. */
    private void requireNone(List<Damage> certain) {
        if (certain.isEmpty()) {
            return;
        }
        List<Holder> missed =
                certain.stream().flatMap(each -> each.missed().stream()).toList();
        run.record(edit -> edit.baseline = baseline.blaming(certain));
        throw new PauseException(new Pause(
                Pause.TRIAL_DAMAGE,
                side.words() + " has not been removed, because it is still "
                        + PlainText.few(certain.stream().map(Damage::words).toList())
                        + ". What relies on that slot, such as DNS, would fail",
                "add " + PlainText.few(missed.stream().map(Holder::toString).toList())
                        + " and resume, or accept the damage",
                missed));
    }

    /** Returns the nodes whose sync can be seen, which takes no access to their agents. */
    private List<Node> openLogs() {
        List<Unchecked> unchecked = new ArrayList<>(logs.open(nodes));
        run.cluster().blindSpots().enterprise().ifPresent(unchecked::add);
        if (nodes.isEmpty()) {
            unchecked.add(new Unchecked("agents", "not watched: Keyturn's token may not read any node"));
        }
        run.cluster()
                .lacking(Trial.HEALTH_RIGHTS)
                .forEach(right -> unchecked.add(new Unchecked(
                        "health", "watched only in part: Keyturn's token lacks " + right + " for all names")));
        List<Node> alive = nodes.stream().filter(node -> node.member().alive()).toList();
        List<Permission> lacking = run.cluster()
                .lacking(alive.stream()
                        .map(node -> Permission.write("node", node.name()))
                        .toList());
        lacking.forEach(right -> unchecked.add(
                new Unchecked(right.segment(), "its sync cannot be seen: Keyturn's token lacks " + right)));
        run.record(edit -> edit.unchecked.addAll(unchecked));
        return alive.stream()
                .filter(node -> !lacking.contains(Permission.write("node", node.name())))
                .toList();
    }

    private boolean hearsOfSuspects() {
        health.inLogs().forEach(blame::weigh);
        stopOn(blame.damage());
        return !blame.suspects().isEmpty();
    }

    /**
     * Puts the token back and leaves the markers. One that the agent can erase now was the token's. Those that outlast
     * another sync were ghosts before the rotation, and are not held against the next try.
     */
    private void secondOpinion() {
        List<SyncWatch.Stuck> suspects = blame.suspects();
        run.doing("Restoring " + side.words());
        List<WholeToken> restored = FanOut.map(run.party(), each -> new TokenLife(each).restore(side)).stream()
                .flatMap(Optional::stream)
                .toList();
        List<SyncWatch.Stuck> ghosts = new ArrayList<>();
        if (!restored.isEmpty()) {
            restored.forEach(new Propagation(run)::toServers);
            run.doing("With " + side.words() + " restored, waiting for the next sync to show whether it registered "
                    + names(suspects));
            logs.forgetBlocked();
            syncs.awaitAnotherSync();

            for (Deadline end = run.deadline(longestSync());
                    !end.hasPassed()
                            && !syncs.open().isEmpty()
                            && suspects.stream().allMatch(syncs::isMarked);
                    run.pause(Trial.POLL)) {
                ghosts.addAll(syncs.look());
            }
        }
        List<SyncWatch.Stuck> erased =
                suspects.stream().filter(each -> !syncs.isMarked(each)).toList();
        List<Damage> damage = !erased.isEmpty()
                ? erased.stream().map(blame::missed).toList()
                : suspects.stream()
                        .filter(each -> ghosts.stream()
                                .noneMatch(ghost -> ghost.node().equals(each.node())
                                        && ghost.registration()
                                                .id()
                                                .equals(each.registration().id())))
                        .map(each -> Damage.of(
                                each.node().name(),
                                each.registration(),
                                "could not be synced, perhaps for want of " + side.words()))
                        .toList();
        Set<String> excused = new HashSet<>(baseline.excused());
        ghosts.forEach(each -> excused.addAll(
                Damage.keysOf(each.node().name(), each.registration().parts())));
        run.commit(edit -> edit.baseline = new Baseline(excused, Set.of()));
        if (!ghosts.isEmpty()) {
            run.warn("These were ghosts before the rotation, since their own token does not work: " + names(ghosts)
                    + ".");
        }
        if (!damage.isEmpty()) {
            throw new PauseException(pauseFor(damage)
                    .adding(side.words()
                            + (!restored.isEmpty()
                                    ? " has been restored"
                                    : " has expired or been revoked, and cannot be restored")));
        }
    }

    private void report(Duration elapsed) {
        Set<String> unsynced = syncs.open();
        run.note("The trial watched health and the logs of "
                + PlainText.count(logs.agents().size(), "agent") + " for " + Durations.roughly(elapsed)
                + ", and saw no new damage.");
        Duration ttl = longest(AgentInfo::tokenTtl);
        boolean outlastedCaches = elapsed.compareTo(ttl) >= 0;
        boolean outlastedLocks = elapsed.compareTo(locks.longestLife()) >= 0;
        run.record(
                edit -> logs.withoutRefusal()
                        .forEach(
                                node -> edit.unchecked.add(
                                        new Unchecked(
                                                node,
                                                "its log proves nothing: a request was refused there on purpose, and Keyturn saw no line for that"))));
        if (!unseenDns.isEmpty()) {
            run.warn(
                    "Not checked: if " + side.words() + " was the dns token of " + PlainText.few(unseenDns)
                            + ", DNS fails there now. Such an agent logs no failed query, and only host access shows that slot.");
        }
        run.record(edit -> edit.coverage = unsynced.isEmpty()
                        && unseenDns.isEmpty()
                        && outlastedCaches
                        && outlastedLocks
                        && blame.sawAll()
                        && edit.unchecked.isEmpty()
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
        if (!outlastedLocks) {
            run.warn("Not checked: a lock can last " + Durations.format(locks.longestLife())
                    + " without being renewed, so one may have outlasted the trial.");
        }
    }

    private void stopOn(List<Damage> damage) {
        if (!damage.isEmpty()) {
            throw new PauseException(pauseFor(damage));
        }
    }

    private Pause pauseFor(List<Damage> damage) {
        run.record(edit -> edit.baseline = requireNonNull(edit.baseline).blaming(damage));
        List<Holder> missed = damage.stream()
                .flatMap(each -> each.missed().stream())
                .distinct()
                .toList();
        List<String> noAccess = nodes.stream()
                .filter(node -> !run.cluster().hosts().covers(node)
                        && missed.stream().anyMatch(each -> each.kind() != Holder.Kind.AGENT && each.names(node.id())))
                .map(Node::name)
                .toList();
        String add = missed.isEmpty()
                ? "add the holder that was missed"
                : "add " + PlainText.few(missed.stream().map(Holder::toString).toList());
        return new Pause(
                Pause.TRIAL_DAMAGE,
                "the trial saw damage: "
                        + PlainText.few(damage.stream().map(Damage::words).toList()),
                (noAccess.isEmpty() ? "" : "give Keyturn host access to " + PlainText.few(noAccess) + ", ") + add
                        + " and resume, or accept the damage if it is unrelated",
                missed);
    }

    private Duration longestSync() {
        return longest(info -> info.longestSyncGap(nodes.size()))
                .plus(run.pace().proof());
    }

    private Duration longest(Function<AgentInfo, Duration> setting) {
        return Stream.concat(logs.agents().stream().map(Agent::info), run.cluster().answeringAgent().stream())
                .map(setting)
                .reduce(Duration.ZERO, Durations::longer);
    }

    private static String names(List<SyncWatch.Stuck> stuck) {
        return PlainText.few(stuck.stream()
                .map(each -> each.registration().words() + " on " + each.node().name())
                .toList());
    }

    /** In steps of ten seconds or a minute, so that a terminal is not flooded. */
    private static String roundedUp(Duration left) {
        long step = left.toMinutes() < 3 ? 10_000 : 60_000;
        return Durations.format(Duration.ofMillis((left.toMillis() + step - 1) / step * step));
    }
}
