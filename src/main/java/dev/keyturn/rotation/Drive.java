package dev.keyturn.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.engine.Pause;
import dev.keyturn.net.FanOut;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Takes a rotation, or some waves of a batch, from wherever its journal stands to its end, or to a pause in which both
 * tokens work. They all go the same way, in the same datacenters. Waves are served in turn, and share one trial.
 */
final class Drive {
    private static final Logger LOG = Logger.getLogger(Drive.class.getName());

    private final List<List<Run>> waves;
    private final List<Run> runs;
    private final Set<String> dead;
    private final Map<Run, Pause> pauses = new ConcurrentHashMap<>();

    /** What stopped the trial, for an administrator to declare unrelated. */
    private volatile List<Damage> damage = List.of();

    /** The dead nodes are those that a batch has skipped. */
    Drive(List<List<Run>> waves, Set<String> dead) {
        this.waves = waves;
        this.runs = waves.stream().flatMap(List::stream).toList();
        this.dead = dead;
    }

    static Rotation toEnd(Run run) {
        new Drive(List.of(List.of(run)), Set.of()).toEnd();
        return run.now();
    }

    /** Returns whether all of them reached it. */
    boolean toEnd() {
        Map<Run, UnaryOperator<Pause>> restored = new HashMap<>();
        try (Trial trial = new Trial(waves, dead)) {
            LastLook disks = new LastLook(runs.get(0));
            if (each(runs, Drive::undoInterruptedTrial)
                    && waves.stream().allMatch(wave -> each(serving(wave), Drive::issueAndDeliver))
                    && (serving(runs).isEmpty() || all(disks::read))
                    && each(serving(runs), run -> new Handover(run).sweep(disks.on(run)))
                    && all(() -> trial.hold(disks))
                    && each(runs, Completion::finish)) {
                return true;
            }
            restored.putAll(Restoration.untilDone(runs));
        }
        // Work that the trial left behind may have announced another wave meanwhile.
        restored.putAll(Restoration.untilDone(
                runs.stream().filter(run -> !restored.containsKey(run)).toList()));
        Run first = runs.stream().filter(pauses::containsKey).findFirst().orElseThrow();
        Pause withOthers = new Pause(
                ErrorCode.WAVE_PAUSED,
                "its wave paused at rotation " + first.now().id(),
                "resume the batch");
        FanOut.forEach(
                runs.stream()
                        .filter(run -> !run.now().isFinished()
                                && (pauses.containsKey(run) || !run.now().isWaiting()))
                        .toList(),
                run -> pause(
                        run,
                        restored.getOrDefault(run, UnaryOperator.identity())
                                .apply(cause(run, pauses.getOrDefault(run, withOthers))),
                        damage));
        return false;
    }

    private static List<Run> serving(List<Run> some) {
        return some.stream()
                .filter(run -> !run.now().reverse() || run.now().issued())
                .toList();
    }

    private boolean each(List<Run> some, Consumer<Run> step) {
        FanOut.forEach(some, run -> attempt(run, () -> step.accept(run)).ifPresent(pause -> pauses.put(run, pause)));
        return pauses.isEmpty();
    }

    private boolean all(Runnable step) {
        attempt(runs.get(0), step).ifPresent(pause -> runs.forEach(run -> pauses.put(run, pause)));
        return pauses.isEmpty();
    }

    private Optional<Pause> attempt(Run run, Runnable step) {
        return run.execution.attempt(() -> {
            try {
                step.run();
            } catch (DamageException e) {
                damage = e.damage;
                throw e;
            }
        });
    }

    /** A refusal names no token, so what looked like a missed holder may be the loss of the incoming one. */
    private static Pause cause(Run run, Pause seen) {
        try {
            if (seen.code() == ErrorCode.TRIAL_DAMAGE) {
                SecondLook.atEverything(run);
            }
            return seen;
        } catch (KeyturnException e) {
            return Set.of(ErrorCode.TOKEN_GONE, ErrorCode.HOLDER_FAILED).contains(e.code())
                    ? new Pause(e.code(), e.getMessage() + ", and " + seen.message(), e.hint())
                    : seen;
        } catch (RuntimeException | Error e) {
            LOG.log(Level.WARNING, "the cause of the damage was not looked for", e);
            return seen;
        }
    }

    /** Nobody watched while Keyturn was away, so the token comes back and the trial starts afresh. */
    private static void undoInterruptedTrial(Run run) {
        Rotation rotation = run.now();
        boolean nothingToRedo = rotation.terms().skipsWatching()
                && rotation.deliveries().stream().allMatch(Delivery::isSettled);
        if (rotation.isExposed() && !nothingToRedo && (rotation.issued() || !rotation.reverse())) {
            Restoration.once(List.of(run)).forEach(new Propagation(run)::toServers);
        }
        Markers.clear(run);
    }

    private static void issueAndDeliver(Run run) {
        run.cancellation.check();
        if (run.now().terms().revoked()) {
            Revocation.kill(run);
        }
        Side incoming = run.now().incoming();
        run.doing((run.now().reverse() ? "Restoring " : run.now().issued() ? "Checking " : "Issuing ")
                + incoming.words());
        Propagation propagation = new Propagation(run);
        WholeToken live = new TokenLife(run).issue();
        if (run.now().terms().revoked()) {
            new Handover(run).serveReplicationSlots();
        }
        propagation.toServers(live);
        if (!run.now().terms().revoked()) {
            compareWithOutgoing(run, live);
        }
        if (run.now().reverse()) {
            propagation.toAgents(incoming);
        }
        CommandPlace.awaitSurvivor(run);
        new Handover(run).serveAll();
        if (run.now().terms().revoked()) {
            // Every datacenter that answers has copied the successor, and so the deletion before it.
            run.record(edit ->
                    edit.unchecked.removeIf(gap -> run.cluster().datacenters().contains(gap.source())));
        }
    }

    /** Either token may have been edited or deleted during a pause, or between a rotation and its rollback. */
    private static void compareWithOutgoing(Run run, WholeToken incoming) {
        Rotation rotation = run.now();
        Optional<WholeToken> outgoing = new TokenLife(run).read(rotation.outgoing());
        if (outgoing.isEmpty() && !rotation.removed().contains(rotation.outgoing())) {
            run.warn(
                    new TokenLife(run).isRevoked(run.outgoing())
                            ? "Of " + rotation.quotedTitle() + ", "
                                    + rotation.outgoing().words()
                                    + " was revoked. Any holder that still had it stopped working then."
                            : "Somebody else deleted " + rotation.outgoing().words()
                                    + ", or it expired. Any holder that still had it stopped working then.");
        }
        outgoing.ifPresent(live -> SecondLook.requireGrantsOf(run, live, incoming));
        if (rotation.reverse()
                && outgoing.filter(each -> !each.token()
                                .grants()
                                .containsAll(incoming.token().grants()))
                        .isPresent()) {
            run.warn("The old token has grants that have since been taken from the new one.");
        }
    }

    static void pause(Run run, Pause pause, List<Damage> damage) {
        try {
            Markers.clear(run);
        } catch (RuntimeException | Error e) {
            LOG.log(Level.WARNING, "markers stay until the rotation goes on", e);
        }
        run.execution.pause(pause, run.change(edit -> {
            if (edit.baseline != null) {
                edit.baseline = edit.baseline.blaming(damage);
            }
        }));
    }
}
