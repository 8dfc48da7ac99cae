package dev.keyturn.token.trial;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.TrialProgress;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Damage;
import dev.keyturn.token.journal.DamageException;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TokenSide;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Watches from the first removal of an outgoing token to the verdict, and throws on damage. Its own thread does little but
 * listen to the logs. Everything that may be slow runs beside that, so that nothing delays a restore.
 */
final class TrialMonitor {
    private static final Duration LONGEST_POLL = Duration.ofSeconds(5);

    /** Keeps the refusals that show the logs to be alive to 40 a second in the whole cluster. */
    private static final Duration PROBE_TIME_PER_AGENT = Duration.ofMillis(25);

    private final RotationRun run;
    private final TokenSide side;
    private final TrialSetup setup;
    private final BackgroundChecks lookout;
    private Deadline sinceFirstRemoval;
    private Deadline sinceLastRemoval;
    private Deadline nextProbe;
    private int looks;
    private boolean marked;

    /** Thrown where a marker is stuck on some token, which may or may not be the outgoing one. */
    static final class DoubtException extends RuntimeException {}

    private record Look(List<Damage> damage, List<SyncWatch.Stuck> stuck) {}

    TrialMonitor(RotationRun run, TrialSetup setup, BackgroundChecks lookout) {
        this.run = run;
        this.side = run.now().outgoing();
        this.setup = setup;
        this.lookout = lookout;
        this.sinceFirstRemoval = run.deadline(Duration.ZERO);
        this.sinceLastRemoval = sinceFirstRemoval;
        this.nextProbe = run.deadline(betweenProbes());
    }

    /** Does the work without ceasing to listen. */
    void during(Consumer<Cancellation> work) {
        lookout.during(
                stop -> {
                    work.accept(stop);
                    return true;
                },
                this::listen);
    }

    /** Notes that a wave's tokens are gone from every datacenter. */
    void removed(boolean first) {
        sinceLastRemoval = run.deadline(Duration.ZERO);
        if (first) {
            sinceFirstRemoval = sinceLastRemoval;
        }
    }

    /** Watches until the next wave is due. */
    void watchFor(Duration length) {
        for (Deadline end = run.deadline(length); !end.hasPassed(); ) {
            tell(sinceLastRemoval.elapsed(), end.remaining(), "The next wave is deleted after that.");
            rest(look(), end.remaining());
        }
    }

    /** Watches after the last removal, and journals what it saw. */
    void watchToEnd() {
        during(setup.syncs::mark);
        marked = true;
        Duration drain = run.pace().drain();
        Duration chosen = run.now().terms().trial();
        Duration least = chosen != null ? chosen : leastLength(run, setup);
        Duration most = chosen != null ? chosen : Durations.longer(least, setup.length.longestSync());
        Deadline afterLastSync = null;
        while (true) {
            Duration took = look();
            int unsynced = setup.syncs.open().size();
            if (unsynced == 0 && afterLastSync == null) {
                afterLastSync = run.deadline(drain);
            }
            Duration elapsed = sinceLastRemoval.elapsed();
            Duration left = (afterLastSync != null && afterLastSync.hasPassed() ? least : most).minus(elapsed);
            boolean over = left.compareTo(Duration.ZERO) <= 0;
            if (over
                    && (!setup.health.isInDoubt()
                            || elapsed.compareTo(most.plus(run.pace().proof())) >= 0)) {
                break;
            }
            run.doing("Watching with " + side.words() + " removed, for " + (most.equals(least) ? "" : "up to ")
                    + roundedUp(over ? Trial.POLL : left) + " more: " + (setup.syncs.watched() - unsynced) + " of "
                    + PlainText.count(setup.syncs.watched(), "agent") + " synced, no damage");
            tell(
                    elapsed,
                    over ? Duration.ZERO : left,
                    over
                            ? "A check is in doubt, and is watched until it settles."
                            : chosen != null
                                    ? "You chose this length."
                                    : unsynced > 0 && !most.equals(least)
                                            ? "Each agent has to sync, and every waiting client has to ask again."
                                            : "Every client that waits in a blocking query has to ask again, and every lock has to be renewed.");
            rest(took, over ? Trial.POLL : left);
        }
        Duration watched = sinceLastRemoval.elapsed();
        catchUp();
        setup.report(watched);
    }

    /** Returns once every log has been read up to this moment. */
    void catchUp() {
        during(stop -> setup.logs.requireAlive(run.pace().proof(), stop));
        listen();
    }

    /** Restores the tokens to clear up a doubt. If it returns, they were not at fault, and have to be tried again. */
    void clearUpDoubt() {
        List<TokenWithSecret> restored = Restoration.once(run.party());
        lookout.settle();
        restored = Stream.concat(restored.stream(), Restoration.once(run.party()).stream())
                .toList();
        List<Damage> damage = new StuckMarkerCheck(
                        run, setup.logs, setup.syncs, setup.blame, setup.length.longestSync())
                .on(setup.blame.suspects(), restored);
        if (!damage.isEmpty()) {
            throw new DamageException(pauseFor(damage).adding(Restoration.words(side, !restored.isEmpty())), damage);
        }
    }

    private void tell(Duration elapsed, Duration left, String reason) {
        Set<String> unsynced = setup.syncs.open();
        Map<String, TrialProgress.Agent> agents = new TreeMap<>();
        for (Node node : setup.nodes) {
            boolean synced = marked && setup.syncs.follows(node) && !unsynced.contains(node.name());
            agents.put(
                    node.name(),
                    setup.logs.agent(node.name()).isEmpty()
                            ? TrialProgress.Agent.OUT_OF_REACH
                            : synced ? TrialProgress.Agent.SYNCED : TrialProgress.Agent.WATCHED);
        }
        run.watching(new TrialProgress(elapsed, left, reason, agents));
    }

    /** Looks once at all that the logs do not tell, and returns how long that took. */
    private Duration look() {
        Deadline began = run.deadline(Duration.ZERO);
        // A large wave's new tokens are looked at in turn, and all of them at the end.
        RotationRun turn = run.party().get(looks++ % run.party().size());
        Look seen = lookout.during(
                stop -> {
                    FinalChecks.requireIncomingToken(turn);
                    List<Damage> damage = new ArrayList<>(setup.health.inHealth());
                    damage.addAll(
                            setup.locks.lost(sinceFirstRemoval.elapsed(), sinceLastRemoval.elapsed(), setup.logs));
                    return new Look(damage, setup.syncs.look());
                },
                this::listen);
        stopOn(seen.damage);
        seen.stuck.forEach(setup.blame::weigh);
        listen();
        Duration took = began.elapsed();
        if (nextProbe.hasPassed()) {
            catchUp();
            nextProbe = run.deadline(betweenProbes());
        }
        return took;
    }

    /** Does nothing but listen. The servers are left in peace for longer as the trial goes on, and the longer a look takes them. */
    private void rest(Duration lookTook, Duration atMost) {
        Duration wanted = Durations.longer(
                lookTook.multipliedBy(4), sinceLastRemoval.elapsed().dividedBy(20));
        Duration poll = Durations.shorter(LONGEST_POLL, Durations.longer(Trial.POLL, wanted));
        for (Deadline next = run.deadline(Durations.shorter(poll, atMost)); !next.hasPassed(); listen()) {
            run.pause(Durations.shorter(BackgroundChecks.GLANCE, next.remaining()));
        }
    }

    private void listen() {
        run.cancellation.check();
        requireTimeFor(run, Duration.ZERO);
        setup.blame.weigh(setup.health.inLogs());
        stopOn(setup.blame.damage());
        stopOn(setup.health.noise().rises());
        if (!setup.blame.suspects().isEmpty()) {
            throw new DoubtException();
        }
        setup.logs.requireNoDenials();
        setup.logs.requireUnbroken();
    }

    private Duration betweenProbes() {
        return Durations.longer(
                run.pace().betweenProbes(),
                PROBE_TIME_PER_AGENT.multipliedBy(setup.logs.agents().size()));
    }

    private void stopOn(List<Damage> damage) {
        if (!damage.isEmpty()) {
            throw new DamageException(pauseFor(damage), damage);
        }
    }

    private Pause pauseFor(List<Damage> damage) {
        List<Holder> missed = damage.stream()
                .flatMap(each -> each.missed().stream())
                .distinct()
                .toList();
        List<String> noAccess = setup.nodes.stream()
                .filter(node -> !run.cluster().hosts().covers(node)
                        && missed.stream().anyMatch(each -> !(each instanceof AgentHolder) && each.names(node.id())))
                .map(Node::name)
                .toList();
        if (!run.now().hasIncomingToken()) {
            return new Pause(
                    ErrorCode.TRIAL_DAMAGE,
                    "the trial saw damage: " + Damage.inWords(damage),
                    "something seems to use the token; "
                            + (run.now().reverse() ? "stop that and resume" : "roll back to keep it")
                            + ", or accept the damage if it is unrelated",
                    missed);
        }
        return new Pause(
                ErrorCode.TRIAL_DAMAGE,
                "the trial saw damage: " + Damage.inWords(damage),
                (noAccess.isEmpty() ? "" : "give Keyturn host access to " + PlainText.few(noAccess) + ", ")
                        + "add " + (missed.isEmpty() ? "the holder that was missed" : Holder.few(missed))
                        + " and resume, or accept the damage if it is unrelated",
                missed);
    }

    /** Rounds to ten seconds or a minute, so that a terminal is not flooded. */
    private static String roundedUp(Duration left) {
        long step = left.toMinutes() < 3 ? 10_000 : 60_000;
        return Durations.format(Duration.ofMillis((left.toMillis() + step - 1) / step * step));
    }

    static Duration leastLength(RotationRun run, TrialSetup setup) {
        return Durations.longer(setup.length.untilAllHaveAsked(), setup.locks.longestLife())
                .plus(run.pace().drain());
    }

    /** Throws if that much more would run past the hours of the schedule that is at work. */
    static void requireTimeFor(RotationRun run, Duration length) {
        run.execution.closingTime().filter(run.time().plus(length)::isAfter).ifPresent(end -> {
            throw new KeyturnException(
                    ErrorCode.OUTSIDE_HOURS,
                    "the trial cannot end by " + PlainText.time(end) + ", when its schedule's hours do",
                    "the schedule goes on in its next hours; or resume it now");
        });
    }
}
