package dev.keyturn.rotation;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** The last phase: removes the outgoing token and watches. Whoever catches what it throws puts the token back. */
final class Trial {
    static final Duration POLL = Duration.ofMillis(500);
    static final List<Permission> HEALTH_RIGHTS = List.of(Permission.read("node", ""), Permission.read("service", ""));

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

    void hold(LastLook disks) {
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
            remove(edit -> edit.baseline = null);
        } else if (run.now().terms().skipsWatching()) {
            run.doing("Letting requests with " + side.words() + " drain");
            run.cancellation.pause(run.pace().drain());
            remove(edit -> edit.baseline = null);
            run.note("Nothing was watched after the removal of " + side.words() + ".");
        } else {
            // Each further round excuses at least one more ghost, so they come to an end.
            for (boolean done = false; !done; Markers.clear(run)) {
                done = removeAndWatch(disks);
            }
        }
    }

    private boolean removeAndWatch(LastLook disks) {
        if (run.now().baseline() != null) {
            // Refusals that an earlier trial left in the agents' caches must not pass for old damage.
            new Propagation(run).toAgents(side);
        }
        try (LogWatch logs = new LogWatch(run.cluster(), run.now().keepsEmptied(side))) {
            Vigil vigil = new Vigil(run, logs, disks);
            remove(vigil::announce);
            return vigil.watch(life);
        }
    }

    /** Journals the token as it is at this moment, with the intent, and only then removes it. */
    private void remove(Consumer<RotationEdit> watch) {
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
                    watch.accept(edit);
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
}
