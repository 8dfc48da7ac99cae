package dev.keyturn.rotation;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Ticker;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.SavedClusters;
import dev.keyturn.consul.ClaimApi;
import dev.keyturn.hosts.Workstation;
import dev.keyturn.preferences.Draft;
import dev.keyturn.preferences.Lease;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.procedure.Activity;
import dev.keyturn.procedure.BlockedException;
import dev.keyturn.procedure.Drivers;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans, starts, resumes and rolls back token rotations. The calls that drive one block until it ends or pauses. */
public final class Rotations {
    private final Preferences preferences;
    private final Function<String, ConsulCluster> connect;
    private final Workstation workstation;
    private final Supplier<List<Path>> usualPlaces;
    private final Clock clock;
    private final Ticker ticker;
    private final Pace pace;
    private final Drivers drivers;

    public Rotations(
            Preferences preferences,
            Function<String, ConsulCluster> connect,
            Workstation workstation,
            Supplier<List<Path>> usualPlaces,
            Clock clock,
            Ticker ticker,
            Pace pace) {
        this.preferences = preferences;
        this.connect = connect;
        this.workstation = workstation;
        this.usualPlaces = usualPlaces;
        this.clock = clock;
        this.ticker = ticker;
        this.pace = pace;
        this.drivers = new Drivers(preferences.folder());
    }

    public RotationRecords records() {
        return preferences.get(RotationRecords.SECTION);
    }

    /** Whether some Keyturn, this one or another, is at work on it now. */
    public boolean isDriven(Rotation rotation) {
        return !rotation.isFinished() && drivers.isDriven(rotation.leadId());
    }

    public boolean isDriven(BatchStatus batch) {
        return !batch.isFinished() && drivers.isDriven(batch.id());
    }

    public Batches batches() {
        return new Batches(this, preferences);
    }

    public InterruptedTrials interruptedTrials() {
        return new InterruptedTrials(this);
    }

    public Leaks leaks() {
        return new Leaks(this);
    }

    /** What other workstations say that they are rotating. */
    public List<ClaimApi.Claim> ofColleagues(String cluster) {
        return asking(cluster, around -> new Claims(around).ofOthers());
    }

    /** Removes a colleague's record, and nothing else. */
    public void clear(String cluster, ClaimApi.Claim claim) {
        try (ConsulCluster live = connect.apply(cluster)) {
            live.claims().remove(claim.id(), claim.datacenter());
        }
        preferences.update(draft -> Activity.add(
                draft,
                new Activity.Entry(
                        clock.instant(),
                        cluster,
                        "claim-cleared",
                        "Cleared the record of rotation " + claim.id() + " by " + claim.who(),
                        null)));
    }

    public Plan plan(ConsulCluster cluster, RotationRequest request) {
        cluster.freeze();
        return Planner.plan(around(cluster), request);
    }

    public Rotation start(Plan plan, RotationListener listener, Cancellation cancellation) {
        if (plan.isBlocked()) {
            throw new BlockedException(plan.openBlockers());
        }
        Rotation rotation = Rotation.begin(freeIds().next(), plan, clock.instant());
        String accepted = plan.blockers().stream()
                .map(blocker -> blocker.code().word())
                .distinct()
                .collect(joining(", "));
        return connected(rotation.id(), plan.cluster(), around -> {
            rotation.requireSameCluster(around.cluster().identity());
            return new Claims(around).holding(rotation.id(), List.of(rotation), false, listener, told -> {
                Run run = new Run(around, rotation, told, cancellation);
                Consumer<Draft> stillFree = draft -> requireFree(draft, rotation);
                run.commit(
                        edit -> {},
                        stillFree.andThen(run.activity(
                                "rotation-started",
                                "Began to rotate " + rotation.quotedTitle()
                                        + (accepted.isEmpty() ? "" : "; accepted " + accepted))));
                return Drive.toEnd(run);
            });
        });
    }

    static void requireFree(Draft draft, Rotation rotation) {
        draft.get(SavedClusters.SECTION).choose(rotation.cluster());
        draft.get(RotationRecords.SECTION)
                .unfinishedInvolving(rotation.old().accessor())
                .ifPresent(other -> {
                    throw new BlockedException(List.of(TokenChecks.alreadyRotating(other)));
                });
    }

    /** Goes on in the direction that the rotation has. A finished one is returned as it is, unless it is a revocation, which gets its successor. */
    public Rotation resume(String id, Resumption change, RotationListener listener, Cancellation cancellation) {
        Rotation known = records().choose(id);
        if (isOver(known, change)) {
            return known;
        }
        return drive(id, listener, cancellation, run -> {
            if (isOver(run.now(), change)) {
                return run.now();
            }
            ResumePlan plan = Continuation.begin(run, change);
            if (change.dismissed().isEmpty()
                    || !run.now().lacksSuccessor()
                    || !run.now().deliveries().isEmpty()) {
                return Drive.toEnd(run);
            }
            return Revocation.withNobodyToServe(run, plan.undecided());
        });
    }

    /** What a resume with that change would deliver. It changes nothing. */
    public ResumePlan preview(String id, Resumption change) {
        Rotation rotation = records().choose(id);
        requireRoomFor(change, rotation);
        return asking(rotation.cluster(), around -> {
            rotation.requireSameCluster(around.cluster().identity());
            return ResumePlanner.plan(new Run(around, rotation, RotationListener.NONE, Cancellation.never()), change);
        });
    }

    private static boolean isOver(Rotation rotation, Resumption change) {
        requireRoomFor(change, rotation);
        return rotation.isFinished()
                && !rotation.offersSuccessor()
                && change.added().isEmpty();
    }

    private static void requireRoomFor(Resumption change, Rotation rotation) {
        if (!change.added().isEmpty() && !rotation.takesHolders()) {
            throw new KeyturnException(
                    "already-finished",
                    "rotation " + rotation.id() + " is " + rotation.state().word() + ", and takes no more holders",
                    "'keyturn rotation secret' gives the secret to place by hand");
        }
    }

    /** Throws the reason why not, as far as it can be told without asking Consul. */
    public void requireRollbackPossible(Rotation rotation) {
        if (!rotation.reverse() || rotation.isFinished()) {
            Rollback.requirePossible(rotation, records(), clock.instant());
        }
    }

    /** A rollback that was interrupted goes on. The trial keeps its length unless one is given. */
    public Rotation rollback(
            String id, @Nullable Duration trial, RotationListener listener, Cancellation cancellation) {
        Resumption change = new Resumption(List.of(), List.of(), Set.of(), trial, false);
        Rotation known = records().choose(id);
        if (known.state() == Rotation.State.ROLLED_BACK) {
            return known;
        }
        requireRollbackPossible(known);
        return drive(id, listener, cancellation, run -> {
            if (run.now().state() == Rotation.State.ROLLED_BACK) {
                return run.now();
            }
            if (run.now().reverse()) {
                Continuation.begin(run, change);
            } else {
                Rollback.begin(run, run.now().terms().amended(change));
            }
            return Drive.toEnd(run);
        });
    }

    /** The secret that the holders are to have: the successor's, or in a rollback the old one. This is recorded. */
    public Secret revealSecret(String id) {
        Rotation rotation = records().choose(id);
        Secret secret = rotation.token(rotation.incoming()).secret();
        if (secret.isEmpty()) {
            throw new KeyturnException(
                    "secret-erased",
                    "the secrets of rotation " + rotation.id() + " have been erased",
                    "read the token from Consul, or with 'keyturn cluster secret' if Keyturn signs in with it");
        }
        if (!rotation.issued() || rotation.removed().contains(rotation.incoming())) {
            throw new KeyturnException(
                    "not-issued",
                    rotation.incoming().words() + " of rotation " + rotation.id() + " does not work yet",
                    "resume the rotation first");
        }
        preferences.update(draft -> {
            draft.change(RotationRecords.SECTION, records -> records.withRevealed(rotation.id()));
            Activity.add(
                    draft,
                    new Activity.Entry(
                            clock.instant(),
                            rotation.cluster(),
                            "secret-revealed",
                            "Gave out the secret of " + rotation.incoming().words() + " of " + rotation.quotedTitle(),
                            rotation.id()));
        });
        return secret;
    }

    /**
     * Drops the journal with its secrets, for one that can go neither way. On the cluster only its markers go.
     *
     * @return the marker's name, if some could not be removed
     */
    public Optional<String> forget(String id, boolean evenIfExposed) {
        Rotation rotation = records().choose(id);
        try (Lease lease = drivers.claim(rotation.leadId())) {
            if (records().choose(rotation.id()).isExposed() && !evenIfExposed) {
                throw new KeyturnException(
                        "rotation-unfinished",
                        "rotation " + rotation.id() + " has "
                                + rotation.outgoing().words()
                                + " deleted on trial, and its journal is the only way to restore it",
                        "resume it or roll it back, or give that token up for good (--force)");
            }
            Optional<String> left = clearMarkers(records().choose(rotation.id()));
            preferences.update(draft -> {
                draft.change(RotationRecords.SECTION, records -> records.forgetting(rotation));
                Activity.add(
                        draft,
                        new Activity.Entry(
                                clock.instant(),
                                rotation.cluster(),
                                "rotation-forgotten",
                                "Forgot the rotation of " + rotation.quotedTitle() + " ("
                                        + rotation.state().word() + "; old "
                                        + rotation.old().accessor() + ", new "
                                        + rotation.successor().accessor() + ")"
                                        + left.map(key -> "; markers named " + key + " may be left in the catalog")
                                                .orElse(""),
                                rotation.id()));
            });
            asking(rotation.cluster(), around -> {
                new Claims(around).withdrawIfOver(rotation.leadId());
                return true;
            });
            return left;
        }
    }

    private Optional<String> clearMarkers(Rotation rotation) {
        if (rotation.markers().isEmpty() && rotation.probed().isEmpty()) {
            return Optional.empty();
        }
        try (ConsulCluster cluster = connect.apply(rotation.cluster())) {
            rotation.requireSameCluster(cluster.identity());
            Markers.clear(new Run(around(cluster), rotation, RotationListener.NONE, Cancellation.never()));
            return Optional.empty();
        } catch (KeyturnException e) {
            return Optional.of(rotation.markerKey());
        }
    }

    /** Erases the secrets whose time for a rollback is over. */
    public void tidy() {
        if (!records().tidied(clock.instant()).equals(records())) {
            preferences.update(
                    draft -> draft.change(RotationRecords.SECTION, records -> records.tidied(clock.instant())));
        }
    }

    private Rotation drive(
            String typedId, RotationListener listener, Cancellation cancellation, Function<Run, Rotation> work) {
        Rotation known = records().choose(typedId);
        return connected(known.leadId(), known.cluster(), around -> {
            // Read again under the lease: the last driver may have written since.
            Rotation rotation = records().choose(known.id());
            List<Rotation> claimed = records().all().stream()
                    .filter(each -> each.leadId().equals(rotation.leadId()))
                    .toList();
            rotation.requireSameCluster(around.cluster().identity());
            return new Claims(around)
                    .holding(
                            rotation.leadId(),
                            claimed,
                            rotation.isExposed() || rotation.terms().revoked(),
                            listener,
                            told -> work.apply(new Run(around, rotation, told, cancellation)));
        });
    }

    /** As the one driver of that ID. */
    <T> T connected(String id, String cluster, Function<Surroundings, T> work) {
        try (Lease lease = drivers.claim(id)) {
            return asking(cluster, work);
        }
    }

    <T> T asking(String cluster, Function<Surroundings, T> work) {
        try (ConsulCluster live = connect.apply(cluster)) {
            return work.apply(around(live));
        }
    }

    Surroundings around(ConsulCluster cluster) {
        return new Surroundings(
                cluster, preferences, workstation, usualPlaces.get(), clock, ticker, pace, new Object());
    }

    Iterator<String> freeIds() {
        Set<String> taken = records().all().stream()
                .flatMap(each -> Stream.of(each.id(), each.leadId()))
                .collect(Collectors.toCollection(HashSet::new));
        return Stream.generate(() -> UUID.randomUUID().toString().substring(0, 8))
                .filter(taken::add)
                .iterator();
    }
}
