package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Unchecked;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.Blocker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The last phase: removes the outgoing tokens and watches. Whoever catches what it throws puts them back. */
final class Trial {
    static final Duration POLL = Duration.ofMillis(500);
    static final List<Permission> HEALTH_RIGHTS = List.of(Permission.read("node", ""), Permission.read("service", ""));

    private final List<Run> runs;
    private final Set<String> dead;
    private final Side side;

    Trial(List<Run> runs, Set<String> dead) {
        this.runs = runs;
        this.dead = dead;
        this.side = runs.get(0).now().outgoing();
    }

    static Duration listeningTime(Terms terms, Pace pace) {
        return Durations.longer(
                pace.drain(), Durations.shorter(requireNonNullElse(terms.trial(), pace.listening()), pace.listening()));
    }

    void hold(LastLook disks) {
        List<Run> due = FanOut.map(
                        runs,
                        run -> Optional.of(run)
                                .filter(each -> !each.now().terms().revoked() && begin(each)))
                .stream()
                .flatMap(Optional::stream)
                .toList();
        if (due.isEmpty()) {
            return;
        }
        Run lead = due.get(0);
        lead.lead(due);
        requireAllDatacenters(lead);
        if (lead.now().terms().skipsWatching()) {
            lead.doing("Letting requests with " + side.words() + " drain");
            lead.pause(lead.pace().drain());
            remove(due, edit -> edit.baseline = null);
            due.forEach(run -> run.note("Nothing was watched after the removal of " + side.words() + "."));
            return;
        }
        // Each further round excuses at least one more ghost, so they come to an end.
        for (boolean done = false; !done; Markers.clear(lead)) {
            done = removeAndWatch(lead, disks.on(lead));
        }
        due.stream()
                .skip(1)
                .forEach(run -> run.record(edit -> {
                    edit.coverage = lead.now().coverage();
                    edit.unchecked.addAll(lead.now().unchecked());
                    edit.notes.add(
                            "It shared the trial of rotation " + lead.now().id() + ".");
                }));
    }

    /** Whether there is a token to remove under watch. */
    private boolean begin(Run run) {
        Consumer<RotationEdit> begun = edit -> {
            edit.phase = Rotation.Phase.TRIAL;
            edit.unchecked.clear();
        };
        // It is no intent, so one write shows it for the whole wave.
        if (run.equals(runs.get(0))) {
            run.commit(begun);
        } else {
            run.record(begun);
        }
        if (new TokenLife(run).isRemoved(side)) {
            if (!run.now().removed().contains(side)
                    && (side == Side.OLD || run.now().issued())) {
                run.note("There was no trial: " + side.words() + " had expired, or somebody else had removed it.");
            }
            return false;
        }
        // The cluster's credential may have been changed to the outgoing token since the plan.
        CredentialPlace.changeOver(run);
        if (run.now().reverse() && !run.now().issued()) {
            // Keyturn never finished creating it, so nobody was told of it.
            remove(List.of(run), edit -> edit.baseline = null);
            return false;
        }
        return true;
    }

    private void requireAllDatacenters(Run lead) {
        List<Unchecked> silent = lead.cluster().silentDatacentersNow();
        if (!silent.isEmpty() && !lead.now().terms().accepted().contains(Blocker.Code.DATACENTER_UNCHECKED)) {
            throw new KeyturnException(
                    Pause.DATACENTER_UNCHECKED,
                    side.words() + " is global, and stays while "
                            + silent.get(0).source() + " cannot be checked: "
                            + silent.get(0).message(),
                    "resume when it answers, or accept that its holders stop working unseen");
        }
        if (!silent.isEmpty()) {
            lead.warn("Not checked, as you accepted: "
                    + PlainText.few(
                            silent.stream().map(Unchecked::source).distinct().toList()) + ".");
        }
    }

    private boolean removeAndWatch(Run lead, LastLook disks) {
        if (lead.now().baseline() != null) {
            // Refusals that an earlier trial left in the agents' caches must not pass for old damage.
            lead.party().forEach(run -> new Propagation(run).toAgents(side));
        }
        ReplicationProof replication = new ReplicationProof(lead);
        List<String> secondaries = replication.atRisk();
        try (LogWatch logs = new LogWatch(lead.cluster(), lead.now().keepsEmptied(side))) {
            Vigil vigil = new Vigil(lead, logs, disks, dead);
            remove(lead.party(), vigil::announce);
            replication.ofRemoval(secondaries);
            boolean done = vigil.watch();
            if (done) {
                // A secondary's servers may have had the token in their caches the first time.
                replication.ofRemoval(secondaries);
            }
            return done;
        }
    }

    /** None is removed unless all may be, and none is begun after one has failed. The first one's journal tells of the watch. */
    private void remove(List<Run> all, Consumer<RotationEdit> watch) {
        Map<Run, WholeToken> live = new ConcurrentHashMap<>();
        FanOut.forEach(all, run -> live.put(run, readRemovable(run)));
        FanOut.forEach(
                all, run -> announce(run, requireNonNull(live.get(run)), run.equals(all.get(0)) ? watch : edit -> {}));
        AtomicBoolean failed = new AtomicBoolean();
        FanOut.forEach(all, run -> {
            try {
                if (!failed.get()) {
                    new TokenLife(run).remove(side);
                }
            } catch (RuntimeException e) {
                failed.set(true);
                throw e;
            }
        });
    }

    private WholeToken readRemovable(Run run) {
        run.cancellation.check();
        TokenLife life = new TokenLife(run);
        WholeToken staying = life.read(side.other()).orElse(null);
        WholeToken live = life.read(side).orElse(run.outgoing());
        if (staying == null && !run.now().deliveries().isEmpty()) {
            throw new KeyturnException(
                    "token-gone",
                    side.other().words() + " is gone, so " + side.words() + " stays",
                    run.now().reverse() ? "" : "roll back, then rotate again");
        }
        if (staying != null && side == Side.OLD) {
            requireSameGrants(run, live, staying);
        }
        return live;
    }

    /** Journals the token as it has just been read, with the intent to remove it. */
    private void announce(Run run, WholeToken live, Consumer<RotationEdit> watch) {
        run.cancellation.check();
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
    }

    private static void requireSameGrants(Run run, WholeToken old, WholeToken successor) {
        List<String> differences = old.token().differences(successor.token());
        if (!differences.isEmpty() && !run.now().differenceAccepted()) {
            throw new KeyturnException(
                    Pause.GRANTS_CHANGED,
                    "one of the two tokens has been edited, and they now differ in " + String.join(", ", differences),
                    "make them alike and resume, or accept the difference");
        }
    }
}
