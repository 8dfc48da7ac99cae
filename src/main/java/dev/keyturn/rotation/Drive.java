package dev.keyturn.rotation;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.Grant;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.preferences.Draft;
import dev.keyturn.tokens.TokenNote;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Takes a rotation from wherever its journal stands to its end, or to a pause in which both tokens work. */
final class Drive {
    private static final Logger LOG = Logger.getLogger(Drive.class.getName());

    private final Run run;
    private final TokenLife life;

    Drive(Run run) {
        this.run = run;
        this.life = new TokenLife(run);
    }

    Rotation toEnd() {
        try {
            undoInterruptedTrial();
            LastLook disks = new LastLook(run);
            if (!run.now().reverse() || run.now().issued()) {
                issueAndDeliver(disks);
            }
            new Trial(run).hold(disks);
            Markers.clear(run);
            finish();
        } catch (PauseException e) {
            pause(e.pause());
        } catch (KeyturnException e) {
            LOG.log(Level.INFO, "rotation " + run.now().id() + " pauses", e);
            pause(new Pause(e.code(), e.getMessage(), e.hint().isEmpty() ? "resume it when you are ready" : e.hint()));
        } catch (RuntimeException e) {
            LOG.log(Level.SEVERE, "rotation " + run.now().id() + " met a fault", e);
            pause(new Pause(
                    "internal-error",
                    "Keyturn met a fault of its own",
                    "resume or roll back; the details are in "
                            + run.around.preferences().folder().log()));
        }
        return run.now();
    }

    /** Nobody watched while Keyturn was away, so the token comes back and the trial starts afresh. */
    private void undoInterruptedTrial() {
        Rotation rotation = run.now();
        boolean nothingToRedo = rotation.terms().skipsWatching()
                && rotation.deliveries().stream().allMatch(Delivery::isSettled);
        if (rotation.isExposed() && !nothingToRedo && (rotation.issued() || !rotation.reverse())) {
            run.doing("Restoring " + rotation.outgoing().words());
            life.restore(rotation.outgoing()).ifPresent(new Propagation(run)::toServers);
        }
        Markers.clear(run);
    }

    private void issueAndDeliver(LastLook disks) {
        run.cancellation.check();
        Side incoming = run.now().incoming();
        run.doing((run.now().reverse() ? "Restoring " : "Issuing ") + incoming.words());
        Propagation propagation = new Propagation(run);
        WholeToken live = life.issue();
        propagation.toServers(live);
        compareWithOutgoing(live);
        if (run.now().reverse()) {
            propagation.toAgents(incoming);
        }
        CommandPlace.awaitSurvivor(run);
        new Handover(run).serveAll(disks);
    }

    /** Either token may have been edited or deleted during a pause, or between a rotation and its rollback. */
    private void compareWithOutgoing(WholeToken incoming) {
        Rotation rotation = run.now();
        Optional<WholeToken> outgoing = life.read(rotation.outgoing());
        if (outgoing.isEmpty() && !rotation.removed().contains(rotation.outgoing())) {
            run.warn("Somebody else deleted " + rotation.outgoing().words()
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

    private void finish() {
        Rotation rotation = run.now();
        Terms terms = rotation.terms();
        Consumer<Draft> notes = run.tokenNote(rotation.outgoing(), note -> TokenNote.NONE)
                .andThen(
                        rotation.reverse()
                                ? run.tokenNote(
                                        Side.OLD,
                                        note -> rotation.done() == null ? note : note.withHolders(terms.holders()))
                                : run.tokenNote(
                                        Side.NEW,
                                        note -> note.withHolders(terms.holders())
                                                .withInitialManagement(terms.configurationFollows())));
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

    private void pause(Pause why) {
        Pause pause = run.now().isExposed() ? afterRestoring(why) : why;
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

    private Pause afterRestoring(Pause why) {
        Side side = run.now().outgoing();
        run.doing("Restoring " + side.words());
        try {
            return why.adding(side.words()
                    + (life.restore(side).isPresent() ? " has been restored" : " has expired, and cannot be restored"));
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
