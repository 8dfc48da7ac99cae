package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.Grant;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.net.FanOut;
import dev.keyturn.preferences.Draft;
import dev.keyturn.tokens.TokenNote;
import dev.keyturn.tokens.TokenNotes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Takes a rotation, or a batch's wave of them, from wherever its journal stands to its end, or to a pause in which both
 * tokens work. Those of a wave go the same way, in the same datacenters, and share one trial.
 */
final class Drive {
    private static final Logger LOG = Logger.getLogger(Drive.class.getName());

    private final List<Run> runs;
    private final Set<String> dead;
    private final Map<Run, Pause> pauses = new ConcurrentHashMap<>();

    /** The dead nodes are those that a batch has skipped. */
    Drive(List<Run> runs, Set<String> dead) {
        this.runs = runs;
        this.dead = dead;
    }

    static Rotation toEnd(Run run) {
        new Drive(List.of(run), Set.of()).toEnd();
        return run.now();
    }

    /** Says whether all of them reached it. */
    boolean toEnd() {
        Run lead = runs.get(0);
        LastLook disks = new LastLook(lead);
        List<Run> serving = runs.stream()
                .filter(run -> !run.now().reverse() || run.now().issued())
                .toList();
        if (each(runs, Drive::undoInterruptedTrial)
                && each(serving, Drive::issueAndDeliver)
                && all(() -> disks.read(
                        serving.isEmpty() ? List.of() : lead.cluster().nodes()))
                && each(serving, run -> new Handover(run).sweep(disks.on(run)))
                && all(() -> new Trial(runs, dead).hold(disks))) {
            each(runs, Drive::finish);
        }
        Optional<Map.Entry<Run, Pause>> cause = runs.stream()
                .filter(pauses::containsKey)
                .findFirst()
                .map(run -> Map.entry(run, requireNonNull(pauses.get(run))));
        cause.ifPresent(first -> FanOut.forEach(
                runs.stream().filter(run -> !run.now().isFinished()).toList(),
                run -> pause(
                        run,
                        pauses.getOrDefault(
                                run,
                                new Pause(
                                        Pause.WAVE,
                                        "its wave paused at rotation "
                                                + first.getKey().now().id(),
                                        "resume the batch")))));
        return cause.isEmpty();
    }

    private boolean each(List<Run> some, Consumer<Run> step) {
        FanOut.forEach(some, run -> attempt(run, () -> step.accept(run)).ifPresent(pause -> pauses.put(run, pause)));
        return pauses.isEmpty();
    }

    private boolean all(Runnable step) {
        attempt(runs.get(0), step).ifPresent(pause -> runs.forEach(run -> pauses.put(run, pause)));
        return pauses.isEmpty();
    }

    private static Optional<Pause> attempt(Run run, Runnable step) {
        try {
            step.run();
            return Optional.empty();
        } catch (PauseException e) {
            return Optional.of(e.pause());
        } catch (KeyturnException e) {
            LOG.log(Level.INFO, "rotation " + run.now().id() + " pauses", e);
            return Optional.of(new Pause(
                    e.code(), e.getMessage(), e.hint().isEmpty() ? "resume it when you are ready" : e.hint()));
        } catch (RuntimeException e) {
            LOG.log(Level.SEVERE, "rotation " + run.now().id() + " met a fault", e);
            return Optional.of(new Pause(
                    "internal-error",
                    "Keyturn met a fault of its own",
                    "resume or roll back; the details are in "
                            + run.around.preferences().folder().log()));
        }
    }

    /** Nobody watched while Keyturn was away, so the token comes back and the trial starts afresh. */
    private static void undoInterruptedTrial(Run run) {
        Rotation rotation = run.now();
        boolean nothingToRedo = rotation.terms().skipsWatching()
                && rotation.deliveries().stream().allMatch(Delivery::isSettled);
        if (rotation.isExposed() && !nothingToRedo && (rotation.issued() || !rotation.reverse())) {
            run.doing("Restoring " + rotation.outgoing().words());
            new TokenLife(run).restore(rotation.outgoing()).ifPresent(new Propagation(run)::toServers);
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
        List<String> lost = outgoing.stream()
                .flatMap(each -> each.token().grants().stream())
                .filter(grant -> !incoming.token().grants().contains(grant))
                .map(Grant::label)
                .toList();
        if (!lost.isEmpty() && !rotation.deliveries().isEmpty() && !rotation.differenceAccepted()) {
            throw new KeyturnException(
                    Pause.GRANTS_CHANGED,
                    rotation.incoming().words() + " lacks grants that "
                            + rotation.outgoing().words() + " has now: " + PlainText.few(lost),
                    "give it those and resume, or accept the difference");
        }
        if (rotation.reverse()
                && outgoing.filter(each -> !each.token()
                                .grants()
                                .containsAll(incoming.token().grants()))
                        .isPresent()) {
            run.warn("The old token has grants that have since been taken from the new one.");
        }
    }

    private static void finish(Run run) {
        Markers.clear(run);
        Rotation rotation = run.now();
        Terms terms = rotation.terms();
        Consumer<Draft> notes = draft -> {
            Duration maxAge = draft.get(TokenNotes.SECTION)
                    .of(rotation.cluster(), run.outgoing().accessor())
                    .maxAge();
            run.tokenNote(rotation.outgoing(), note -> TokenNote.NONE)
                    .andThen(
                            rotation.reverse()
                                    ? run.tokenNote(
                                            Side.OLD,
                                            note -> rotation.done() == null ? note : note.withHolders(terms.holders()))
                                    : run.tokenNote(
                                            Side.NEW,
                                            note -> note.withHolders(terms.holders())
                                                    .withInitialManagement(terms.configurationFollows())
                                                    .withMaxAge(maxAge)))
                    .accept(draft);
        };
        run.commit(
                edit -> {
                    edit.phase = Rotation.Phase.FINISHED;
                    edit.baseline = null;
                    if (rotation.reverse()) {
                        edit.eraseSecrets();
                    } else {
                        edit.done = run.time();
                    }
                },
                notes.andThen(
                        rotation.reverse()
                                ? run.activity(
                                        "rotation-rolled-back", "Rolled back the rotation of " + rotation.quotedTitle())
                                : run.activity("rotation-done", "Rotated " + rotation.quotedTitle())));
    }

    private static void pause(Run run, Pause why) {
        Pause pause = run.now().isExposed() ? afterRestoring(run, why) : why;
        try {
            Markers.clear(run);
        } catch (KeyturnException e) {
            LOG.log(Level.WARNING, "markers stay until the rotation goes on", e);
        }
        run.commit(
                edit -> edit.pause = pause,
                run.activity(
                        "rotation-paused",
                        "Paused the rotation of " + run.now().quotedTitle() + ": " + pause.message()));
    }

    private static Pause afterRestoring(Run run, Pause why) {
        Side side = run.now().outgoing();
        run.doing("Restoring " + side.words());
        try {
            return why.adding(side.words()
                    + (new TokenLife(run).restore(side).isPresent()
                            ? " has been restored"
                            : " has expired or been revoked, and cannot be restored"));
        } catch (KeyturnException e) {
            LOG.log(Level.SEVERE, "the token could not be restored", e);
            return new Pause(
                    Pause.NOT_RESTORED,
                    why.message() + "; " + side.words() + " may still be removed, because restoring it failed: "
                            + e.getMessage(),
                    "resume or roll back as soon as Consul answers; either restores it first");
        }
    }
}
