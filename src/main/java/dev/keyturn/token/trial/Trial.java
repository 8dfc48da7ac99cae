package dev.keyturn.token.trial;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.delivery.CredentialPlace;
import dev.keyturn.token.journal.ReplicationProof;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationEdit;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TokenPropagation;
import dev.keyturn.token.journal.TokenSide;
import dev.keyturn.token.journal.TrialMarkers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The last phase: removes the outgoing tokens, wave by wave, and watches. Whoever catches what it throws puts them back, and then closes it. */
public final class Trial implements AutoCloseable {
    static final Duration POLL = Duration.ofMillis(500);

    private final List<List<RotationRun>> waves;
    private final List<RotationRun> runs;
    private final Set<String> dead;
    private final TokenSide side;
    private final BackgroundChecks lookout = new BackgroundChecks();

    public Trial(List<List<RotationRun>> waves, Set<String> dead) {
        this.waves = waves;
        this.runs = waves.stream().flatMap(List::stream).toList();
        this.dead = dead;
        this.side = runs.get(0).now().outgoing();
    }

    public void hold(LeftoverTokenScan disks) {
        List<RotationRun> due = FanOut.filter(
                runs, each -> !each.now().terms().revoked() && each.now().removesOutgoing() && begin(each));
        FanOut.forEach(
                runs.stream().filter(Predicate.not(Set.copyOf(due)::contains)).toList(), FinalChecks::atEverything);
        if (due.isEmpty()) {
            return;
        }
        RotationRun lead = due.get(0);
        lead.lead(due);
        requireAllDatacenters(lead);
        if (lead.now().terms().skipsWatching()) {
            TrialMonitor.requireTimeFor(lead, lead.pace().drain());
            lead.doing("Letting requests with " + side.words() + " drain");
            lead.pause(lead.pace().drain());
            removeUnwatched(due);
            FanOut.forEach(due, FinalChecks::atEverything);
            due.forEach(run -> run.note("Nothing was watched after the removal of " + side.words() + "."));
            return;
        }
        // Each further round excuses at least one more ghost, so they come to an end.
        for (boolean done = false; !done; TrialMarkers.clear(lead)) {
            done = removeAndWatch(lead, disks.on(lead));
        }
        due.stream()
                .skip(1)
                .forEach(run -> run.record(edit -> {
                    edit.coverage = lead.now().coverage();
                    edit.unchecked.addAll(lead.now().unchecked());
                    edit.waived.addAll(lead.now().waived());
                    edit.notes.add(
                            "It shared the trial of rotation " + lead.now().id() + ".");
                }));
    }

    /** Returns whether there is a token to remove under watch. */
    private boolean begin(RotationRun run) {
        Consumer<RotationEdit> begun = edit -> {
            edit.phase = Rotation.Phase.TRIAL;
            edit.unchecked.clear();
            edit.waived.clear();
        };
        // It is no intent, so one write shows it for the whole wave.
        if (run.equals(runs.get(0))) {
            run.commit(begun);
        } else {
            run.record(begun);
        }
        if (run.tokens.isRemoved(side)) {
            if (!run.now().removed().contains(side)
                    && (side == TokenSide.OLD || run.now().issued())) {
                run.note("There was no trial: " + side.words() + " had expired, or had been revoked or removed.");
            }
            return false;
        }
        // The cluster's credential may have been changed to the outgoing token since the plan.
        CredentialPlace.changeOver(run);
        if (run.now().reverse() && !run.now().issued()) {
            // Keyturn never finished creating it, so nobody was told of it.
            removeUnwatched(List.of(run));
            return false;
        }
        return true;
    }

    private void requireAllDatacenters(RotationRun lead) {
        List<NotChecked> silent = lead.cluster().silentDatacentersNow();
        if (!silent.isEmpty() && !lead.now().terms().accepted().contains(ErrorCode.DATACENTER_UNCHECKED)) {
            throw new KeyturnException(
                    ErrorCode.DATACENTER_UNCHECKED,
                    side.words() + " is global, and stays while "
                            + silent.get(0).source() + " cannot be checked: "
                            + silent.get(0).message(),
                    "resume when it answers, or accept that its holders stop working unseen");
        }
        if (!silent.isEmpty()) {
            lead.warn("Not checked, as you accepted: "
                    + PlainText.few(
                            silent.stream().map(NotChecked::source).distinct().toList()) + ".");
        }
    }

    private boolean removeAndWatch(RotationRun lead, LeftoverTokenScan disks) {
        if (lead.now().baseline() != null) {
            // Refusals that an earlier trial left in the agents' caches must not pass for old damage.
            lead.party().forEach(run -> new TokenPropagation(run).toAgents(side));
        }
        ReplicationProof replication = new ReplicationProof(lead);
        List<String> secondaries = replication.atRisk();
        Set<RotationRun> party = Set.copyOf(lead.party());
        List<List<RotationRun>> due = waves.stream()
                .map(wave -> wave.stream().filter(party::contains).toList())
                .filter(wave -> !wave.isEmpty())
                .toList();
        RotationOptions terms = lead.now().terms();
        boolean regranted = terms.grants() != null
                && side == TokenSide.OLD
                && !terms.accepted().contains(ErrorCode.REQUESTS_DENIED);
        try (LogWatch logs = new LogWatch(
                lead.cluster(),
                lead.around.ticker(),
                lead.now().keepsEmptied(side),
                regranted ? lead.incoming().accessor() : null)) {
            TrialSetup setup = new TrialSetup(lead, logs, disks, dead);
            requireTime(lead, setup, due.size());
            announce(due.get(0), setup::announce);
            // What is refused from here on may be the removal's doing.
            setup.health.learnFromLogs();
            TrialMonitor monitor = new TrialMonitor(lead, setup, lookout);
            try {
                for (int index = 0; index < due.size(); index++) {
                    List<RotationRun> wave = due.get(index);
                    if (index > 0) {
                        lead.doing("Watching with " + index + " of " + due.size() + " waves removed, no damage");
                        monitor.watchFor(setup.length.betweenWaves(due.size(), lead.pace()));
                        monitor.during(stop -> announce(wave, edit -> {}));
                    }
                    remove(wave);
                    monitor.during(stop -> awaitRemoval(wave, stop));
                    monitor.removed(index == 0);
                }
                monitor.during(stop -> replication.ofRemoval(secondaries));
                monitor.watchToEnd();
                // A secondary's servers may have had the token in their caches the first time.
                monitor.during(stop -> replication.ofRemoval(secondaries));
                monitor.during(stop -> disks.requireNoNewRegistrations());
                monitor.during(stop -> FanOut.forEach(lead.party(), FinalChecks::atEverything));
                return true;
            } catch (TrialMonitor.DoubtException e) {
                monitor.clearUpDoubt();
                return false;
            }
        }
    }

    private void removeUnwatched(List<RotationRun> all) {
        announce(all, edit -> edit.baseline = null);
        remove(all);
        awaitRemoval(all, all.get(0).cancellation);
    }

    /** Nothing is journalled unless all may be removed. The first one's journal tells of the watch. */
    private void announce(List<RotationRun> all, Consumer<RotationEdit> watch) {
        Map<RotationRun, TokenWithSecret> live = new ConcurrentHashMap<>();
        FanOut.forEach(all, run -> live.put(run, readRemovable(run)));
        FanOut.forEach(
                all, run -> announce(run, requireNonNull(live.get(run)), run.equals(all.get(0)) ? watch : edit -> {}));
    }

    /** Returns none is begun after one has failed. This never runs beside a restore, which a late deletion would undo. */
    private void remove(List<RotationRun> all) {
        AtomicBoolean failed = new AtomicBoolean();
        FanOut.forEach(all, run -> {
            try {
                if (!failed.get()) {
                    run.tokens.send(side);
                }
            } catch (RuntimeException e) {
                failed.set(true);
                throw e;
            }
        });
    }

    private void awaitRemoval(List<RotationRun> all, Cancellation stop) {
        FanOut.forEach(all, run -> run.tokens.awaitRemoval(side, stop));
    }

    private TokenWithSecret readRemovable(RotationRun run) {
        run.cancellation.check();
        HolderDelivery.requireSettled(run);
        TokenWithSecret staying =
                run.now().hasIncomingToken() ? run.tokens.read(side.other()).orElse(null) : null;
        TokenWithSecret live = run.tokens.read(side).orElse(run.outgoing());
        if (staying == null && run.now().needsIncoming()) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_GONE,
                    side.other().words() + " is gone, so " + side.words() + " stays",
                    run.now().reverse() ? "" : "roll back, then rotate again");
        }
        if (staying != null && side == TokenSide.OLD && run.now().terms().grants() == null) {
            requireSameGrants(run, live, staying);
        }
        return live;
    }

    /** Journals the token as it has just been read, with the intent to remove it. */
    private void announce(RotationRun run, TokenWithSecret live, Consumer<RotationEdit> watch) {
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

    private static void requireSameGrants(RotationRun run, TokenWithSecret old, TokenWithSecret successor) {
        List<String> differences = old.token().differences(successor.token());
        if (!differences.isEmpty() && !run.now().differenceAccepted()) {
            throw new KeyturnException(
                    ErrorCode.GRANTS_CHANGED,
                    "one of the two tokens has been edited, and they now differ in " + String.join(", ", differences),
                    "make them alike and resume, or accept the difference");
        }
    }

    @Override
    public void close() {
        lookout.close();
    }

    private static void requireTime(RotationRun lead, TrialSetup setup, int waveCount) {
        Duration watching =
                requireNonNullElseGet(lead.now().terms().trial(), () -> TrialMonitor.leastLength(lead, setup));
        TrialMonitor.requireTimeFor(
                lead,
                watching.plus(setup.length.betweenWaves(waveCount, lead.pace()).multipliedBy(waveCount - 1L)));
    }
}
