package dev.keyturn.token.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.token.delivery.CommandPlace;
import dev.keyturn.token.journal.Damage;
import dev.keyturn.token.journal.DamageException;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TokenPropagation;
import dev.keyturn.token.journal.TokenSide;
import dev.keyturn.token.journal.TrialMarkers;
import dev.keyturn.token.trial.FinalChecks;
import dev.keyturn.token.trial.HolderDelivery;
import dev.keyturn.token.trial.LeftoverTokenScan;
import dev.keyturn.token.trial.NeededRights;
import dev.keyturn.token.trial.Restoration;
import dev.keyturn.token.trial.Trial;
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
final class RotationDriver {
    private static final Logger LOG = Logger.getLogger(RotationDriver.class.getName());

    private final List<List<RotationRun>> waves;
    private final List<RotationRun> runs;
    private final Set<String> dead;
    private final Map<RotationRun, Pause> pauses = new ConcurrentHashMap<>();

    /** This is what stopped the trial, for an administrator to declare unrelated. */
    private volatile List<Damage> damage = List.of();

    /** The dead nodes are those that a batch has skipped. */
    RotationDriver(List<List<RotationRun>> waves, Set<String> dead) {
        this.waves = waves;
        this.runs = waves.stream().flatMap(List::stream).toList();
        this.dead = dead;
    }

    static Rotation toEnd(RotationRun run) {
        new RotationDriver(List.of(List.of(run)), Set.of()).toEnd();
        return run.now();
    }

    /** Returns whether they stopped for their grace period, and for nothing else. */
    boolean isWaiting() {
        return pauses.isEmpty()
                && runs.stream().anyMatch(run -> run.now().grace().isPresent());
    }

    /** Returns whether all of them reached it. */
    boolean toEnd() {
        Map<RotationRun, UnaryOperator<Pause>> restored = new HashMap<>();
        try (Trial trial = new Trial(waves, dead)) {
            LeftoverTokenScan disks = new LeftoverTokenScan(runs.get(0));
            boolean served = each(runs, RotationDriver::undoInterruptedTrial)
                    && each(runs, GracePeriod::checkAgain)
                    && (GracePeriod.holds(runs) || each(runs, GracePeriod::end))
                    && waves.stream().allMatch(wave -> each(serving(wave), RotationDriver::issueAndDeliver));
            if (served && isWaiting() && each(runs, GracePeriod::begin)) {
                return false;
            }
            if (served
                    && pauses.isEmpty()
                    && (removing(runs).isEmpty() || all(disks::read))
                    && each(removing(runs), run -> new HolderDelivery(run).sweep(disks.on(run)))
                    && all(() -> trial.hold(disks))
                    && each(runs, RotationCompletion::finish)) {
                return true;
            }
            restored.putAll(Restoration.untilDone(runs));
        }
        // Work that the trial left behind may have announced another wave meanwhile.
        restored.putAll(Restoration.untilDone(
                runs.stream().filter(run -> !restored.containsKey(run)).toList()));
        RotationRun first =
                runs.stream().filter(pauses::containsKey).findFirst().orElseThrow();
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

    private static List<RotationRun> serving(List<RotationRun> some) {
        return some.stream()
                .filter(run -> run.now().terms().purpose() == Purpose.RETIREMENT
                        ? run.now().reverse()
                        : !run.now().reverse() || run.now().issued())
                .toList();
    }

    /** Returns those whose outgoing token may have holders, and is to be removed. */
    private static List<RotationRun> removing(List<RotationRun> some) {
        return some.stream()
                .filter(run -> run.now().removesOutgoing()
                        && (!run.now().reverse() || run.now().issued()))
                .toList();
    }

    private boolean each(List<RotationRun> some, Consumer<RotationRun> step) {
        FanOut.forEach(some, run -> attempt(run, () -> step.accept(run)).ifPresent(pause -> pauses.put(run, pause)));
        return pauses.isEmpty();
    }

    private boolean all(Runnable step) {
        attempt(runs.get(0), step).ifPresent(pause -> runs.forEach(run -> pauses.put(run, pause)));
        return pauses.isEmpty();
    }

    private Optional<Pause> attempt(RotationRun run, Runnable step) {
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
    private static Pause cause(RotationRun run, Pause seen) {
        try {
            if (seen.code() == ErrorCode.TRIAL_DAMAGE) {
                FinalChecks.atEverything(run);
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
    private static void undoInterruptedTrial(RotationRun run) {
        Rotation rotation = run.now();
        boolean nothingToRedo = rotation.terms().skipsWatching()
                && rotation.deliveries().stream().allMatch(Delivery::isSettled);
        if (rotation.isExposed() && !nothingToRedo && (rotation.issued() || !rotation.reverse())) {
            Restoration.once(List.of(run)).forEach(new TokenPropagation(run)::toServers);
        }
        TrialMarkers.clear(run);
    }

    private static void issueAndDeliver(RotationRun run) {
        run.cancellation.check();
        if (run.now().terms().revoked()) {
            Revocation.kill(run);
        }
        if (run.now().hasIncomingToken()) {
            issue(run);
        }
        CommandPlace.awaitSurvivor(run);
        new HolderDelivery(run).serveAll();
        if (run.now().terms().revoked()) {
            // Every datacenter that answers has copied the successor, and so the deletion before it.
            run.record(edit ->
                    edit.unchecked.removeIf(gap -> run.cluster().datacenters().contains(gap.source())));
        }
    }

    /** Returns once the incoming token works everywhere, and is fit to be delivered. */
    private static void issue(RotationRun run) {
        Rotation rotation = run.now();
        TokenSide incoming = rotation.incoming();
        run.doing(
                (rotation.reverse() ? "Restoring " : rotation.issued() ? "Checking " : "Issuing ") + incoming.words());
        TokenPropagation propagation = new TokenPropagation(run);
        TokenWithSecret live = run.tokens.issue();
        if (rotation.terms().revoked()) {
            new HolderDelivery(run).serveReplicationSlots();
        }
        propagation.toServers(live);
        if (!rotation.terms().revoked() && rotation.terms().purpose() == Purpose.ROTATION) {
            compareWithOutgoing(run, live);
        }
        if (rotation.reverse()) {
            propagation.toAgents(incoming);
        } else if (rotation.terms().grants() != null
                || rotation.terms().purpose().isHandover()) {
            new NeededRights(run).require();
        }
    }

    /** Either token may have been edited or deleted during a pause, or between a rotation and its rollback. */
    private static void compareWithOutgoing(RotationRun run, TokenWithSecret incoming) {
        Rotation rotation = run.now();
        Optional<TokenWithSecret> outgoing = run.tokens.read(rotation.outgoing());
        if (outgoing.isEmpty() && !rotation.removed().contains(rotation.outgoing())) {
            run.warn(
                    run.tokens.isRevoked(run.outgoing())
                            ? "Somebody revoked " + rotation.outgoing().words() + " of " + rotation.quotedTitle()
                                    + ". Any holder that still had it stopped working then."
                            : "Somebody else deleted " + rotation.outgoing().words()
                                    + ", or it expired. Any holder that still had it stopped working then.");
        }
        outgoing.ifPresent(live -> FinalChecks.requireGrantsOf(run, live, incoming));
        if (rotation.reverse()
                && rotation.terms().grants() == null
                && outgoing.filter(each -> !each.token()
                                .grants()
                                .containsAll(incoming.token().grants()))
                        .isPresent()) {
            run.warn("The old token has grants that have since been taken from the new one.");
        }
    }

    static void pause(RotationRun run, Pause pause, List<Damage> damage) {
        try {
            TrialMarkers.clear(run);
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
