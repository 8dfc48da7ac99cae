package dev.keyturn.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.OutputFolder;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.NodePattern;
import dev.keyturn.pki.Certificates;
import dev.keyturn.pki.Contents;
import dev.keyturn.preferences.Draft;
import dev.keyturn.preferences.Lease;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.procedure.Activity;
import dev.keyturn.procedure.BlockedException;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.procedure.Drivers;
import dev.keyturn.procedure.Result;
import dev.keyturn.renewal.Amendment;
import dev.keyturn.renewal.CertListener;
import dev.keyturn.renewal.CertPlan;
import dev.keyturn.renewal.CertRequest;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.renewal.CertRotations;
import dev.keyturn.renewal.CertRun;
import dev.keyturn.renewal.ConsulFleet;
import dev.keyturn.renewal.Fleet;
import dev.keyturn.renewal.Halt;
import dev.keyturn.renewal.OldKeys;
import dev.keyturn.renewal.Renewal;
import dev.keyturn.renewal.Standing;
import dev.keyturn.renewal.Succession;
import dev.keyturn.renewal.Waits;
import dev.keyturn.rollover.ConnectRotation;
import dev.keyturn.rollover.Rollover;
import dev.keyturn.rollover.RolloverPlanner;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plans, starts, resumes and rolls back renewals and rollovers. The calls that drive one block until it ends or pauses. */
public final class Renewals {
    private final Wiring wiring;
    private final Preferences preferences;
    private final Drivers drivers;
    private final Fleets fleets;
    private final Waits waits;

    Renewals(Wiring wiring, Preferences preferences) {
        this.wiring = wiring;
        this.preferences = preferences;
        this.drivers = new Drivers(preferences.folder());
        this.fleets = new Fleets(wiring, preferences);
        this.waits = fleets.waits();
    }

    public CertRotations records() {
        return preferences.get(CertRotations.SECTION);
    }

    /** Whether some Keyturn, this one or another, is at work on it now. */
    public boolean isDriven(CertRotation rotation) {
        return !rotation.finished() && drivers.isDriven(rotation.id());
    }

    public CertPlan plan(String cluster, CertRequest request) {
        try (Fleet fleet = fleets.connect(cluster)) {
            return switch (request.kind()) {
                case RENEWAL -> Renewal.plan(fleet, request, preferences, waits, wiring.clock());
                case CA -> new RolloverPlanner(fleet, request, preferences, waits, wiring.clock()).plan();
                case CONNECT -> {
                    if (!(fleet instanceof ConsulFleet consul)) {
                        throw new BadInputException(
                                "Connect is Consul's, and " + cluster + " is CockroachDB", "leave --connect out");
                    }
                    yield ConnectRotation.plan(consul, request, preferences);
                }
            };
        }
    }

    /** The patience is for nodes that have yet to move by themselves, or by hand; null for the usual. */
    public CertRotation start(
            CertPlan plan, @Nullable Duration patience, CertListener listener, Cancellation cancellation) {
        if (!plan.openBlockers().isEmpty()) {
            throw new BlockedException(plan.openBlockers());
        }
        Instant now = wiring.clock().instant();
        Rollover.Beginning beginning =
                plan.request().kind() == CertRotation.Kind.CA ? Rollover.begin(plan, preferences, now) : null;
        Succession succession = beginning != null
                ? beginning.succession()
                : plan.request().kind() == CertRotation.Kind.CONNECT
                        ? new Succession(Certificates.join(plan.old()), "", "", "", "", null)
                        : null;
        CertRotation rotation = CertRotation.begin(UUID.randomUUID().toString().substring(0, 8), plan, succession, now);
        String accepted = plan.blockers().stream()
                .map(blocker -> blocker.code().word())
                .distinct()
                .collect(joining(", "));
        return drive(
                rotation,
                () -> rotation,
                Amendment.waiting(patience),
                listener,
                cancellation,
                run -> run.commit(
                        edit -> {},
                        run.activity(
                                        "rotation-started",
                                        rotation.title() + ": began"
                                                + (accepted.isEmpty() ? "" : "; accepted " + accepted))
                                .andThen(draft -> {
                                    Clusters.choose(draft, plan.cluster());
                                    List<Blocker> conflicts = draft.get(CertRotations.SECTION)
                                            .conflicts(plan.cluster(), rotation.kind(), rotation.sites());
                                    if (!conflicts.isEmpty()) {
                                        throw new BlockedException(conflicts);
                                    }
                                    Optional.ofNullable(beginning)
                                            .ifPresent(first -> first.write().accept(draft));
                                })));
    }

    /** Goes on in the direction that it has. It gets past a pause that needs consent only if the change has that. */
    public CertRotation resume(String id, Amendment change, CertListener listener, Cancellation cancellation) {
        CertRotation known = records().choose(id);
        return known.finished()
                ? known
                : drive(known, () -> records().choose(known.id()), change, listener, cancellation, run -> {
                    run.requireSameCluster();
                    Optional<CertRotation.Mark> said = Optional.ofNullable(known.pause())
                            .filter(run::hasConsentTo)
                            .map(pause -> switch (pause.code()) {
                                case Halt.CLIENTS_TRUST -> CertRotation.Mark.CLIENTS_TRUST;
                                case Halt.CLIENTS -> CertRotation.Mark.CLIENTS_MOVED;
                                case Halt.CLIENTS_BACK -> CertRotation.Mark.CLIENTS_BACK;
                                default -> null;
                            });
                    run.commit(
                            edit -> {
                                amend(edit, change);
                                said.ifPresent(edit.marks::add);
                            },
                            run.activity(
                                    "rotation-resumed",
                                    known.title() + ": resumed"
                                            + (said.isPresent()
                                                    ? ", with the word that outside clients are ready"
                                                    : "")));
                });
    }

    /** Throws the reason why not, as far as it can be told without asking the cluster. */
    public void requireRollbackPossible(CertRotation rotation) {
        if (rotation.reverse()) {
            return;
        }
        Optional<String> why = rotation.kind() == CertRotation.Kind.CONNECT
                ? Optional.of("Consul has made the new root, and no longer has the old one's key")
                        .filter(text -> !rotation.cas().fresh().isEmpty())
                : rotation.rollbackUntil()
                        .filter(end -> end.isBefore(wiring.clock().instant())
                                || rotation.marks().contains(CertRotation.Mark.OLD_KEYS_GONE))
                        .map(end -> "its time for that ended at " + PlainText.time(end))
                        .or(() -> records()
                                .successorOf(rotation)
                                .map(later -> "rotation " + later.id() + " has worked on its nodes since"))
                        .or(() -> Optional.of("the old CA has expired")
                                .filter(text -> rotation.kind() == CertRotation.Kind.CA
                                        && rotation.marks().contains(CertRotation.Mark.NEW_SIGNS)
                                        && rotation.cas().old().stream()
                                                .noneMatch(ca -> ca.isValidAt(
                                                        wiring.clock().instant()))));
        why.ifPresent(text -> {
            throw new KeyturnException(
                    "rollback-impossible",
                    "rotation " + rotation.id() + " cannot be rolled back: " + text,
                    rotation.finished() ? "start another" : "resume it");
        });
    }

    /** A rollback that was interrupted goes on. It confirms nothing about outside clients. */
    public CertRotation rollback(String id, Amendment change, CertListener listener, Cancellation cancellation) {
        CertRotation known = records().choose(id);
        return known.finished() && known.reverse()
                ? known
                : drive(known, () -> records().choose(known.id()), change, listener, cancellation, run -> {
                    requireRollbackPossible(run.now());
                    run.requireSameCluster();
                    run.commit(
                            edit -> {
                                amend(edit, change);
                                if (!edit.reverse) {
                                    edit.reverse = true;
                                    edit.finished = false;
                                    edit.step = 1;
                                    edit.nodes.replaceAll(node ->
                                            edit.request.leavesOut(node.site()) ? node : node.with(Result.PENDING, ""));
                                }
                            },
                            run.activity("rollback-started", known.title() + ": began to roll back"));
                });
    }

    /** Writes a rollover's bundle, and a successor with a new key for each of these certificates. It replaces no other file than a bundle that it wrote. */
    public List<Path> writeForClients(String id, List<Contents> certificates, OutputFolder folder) {
        return new OutsideClients(preferences, wiring.clock()).write(records().choose(id), certificates, folder);
    }

    /** Drops the journal, and deletes the keys that were kept for a rollback. Returns the nodes that may still have theirs. */
    public List<Unchecked> forget(String id) {
        CertRotation rotation = records().choose(id);
        try (Lease lease = drivers.claim(rotation.id())) {
            List<Unchecked> left = oldKeys().delete(records().choose(rotation.id()));
            preferences.update(draft -> {
                draft.change(
                        CertRotations.SECTION,
                        all -> all.without(each -> each.id().equals(rotation.id())));
                log(draft, rotation, "rotation-forgotten", rotation.title() + ": forgotten (" + rotation.state() + ")");
            });
            return left;
        }
    }

    /** Deletes from the nodes the keys that no rollback can use any more. Returns the nodes where that failed. */
    public List<Unchecked> deleteOldKeys(String cluster) {
        return oldKeys().deleteDue(cluster);
    }

    private OldKeys oldKeys() {
        return new OldKeys(preferences, fleets::connect, wiring.clock());
    }

    public void tidy() {
        Instant now = wiring.clock().instant();
        if (!records().tidied(now).equals(records())) {
            preferences.update(draft -> draft.change(CertRotations.SECTION, all -> all.tidied(now)));
        }
    }

    private static void amend(CertRotation.Edit edit, Amendment change) {
        edit.pause = null;
        edit.request = edit.request.amended(change);
        for (NodePattern pattern : change.confirmed()) {
            if (edit.nodes.stream()
                    .noneMatch(node -> node.site().byHand()
                            && pattern.matches(node.site().machine().id()))) {
                throw new BadInputException(
                        "no node that is served by hand matches '" + pattern + "'", "only those can be confirmed");
            }
        }
        for (Standing node : List.copyOf(edit.nodes)) {
            if (edit.request.leavesOut(node.site())) {
                edit.node(node.site(), each -> each.with(Result.FAILED, "left out"));
                edit.warnings.add(node.site().name() + " was left out, and keeps the files that it has.");
            }
        }
    }

    /** One that ends also clears the nodes of the keys that are no longer needed. */
    private CertRotation drive(
            CertRotation known,
            Supplier<CertRotation> latest,
            Amendment change,
            CertListener listener,
            Cancellation cancellation,
            Consumer<CertRun> opening) {
        CertRotation driven = driveAlone(known, latest, change, listener, cancellation, opening);
        List<Unchecked> left = driven.finished() ? deleteOldKeys(driven.cluster()) : List.of();
        return driven.edit(
                driven.updated(),
                edit -> left.forEach(each -> edit.warnings.add(each.source() + ": " + each.message())));
    }

    /** As the one driver of that ID, and the only one at work on the cluster's nodes. The journal is read under both leases. */
    private CertRotation driveAlone(
            CertRotation known,
            Supplier<CertRotation> latest,
            Amendment change,
            CertListener listener,
            Cancellation cancellation,
            Consumer<CertRun> opening) {
        String name = "certificates-"
                + Certificates.sha256((known.cluster() + (known.kind() == CertRotation.Kind.CONNECT)).getBytes(UTF_8))
                        .substring(0, 16);
        try (Lease own = drivers.claim(known.id());
                Lease nodes = Lease.acquire(preferences.folder().lockFile(name), Duration.ofSeconds(1))
                        .orElseThrow(() -> new KeyturnException(
                                "already-driven",
                                "another rotation is at work on the certificates of " + known.cluster(),
                                "wait until it ends or pauses"));
                CertRun run = new CertRun(
                        preferences,
                        wiring.clock(),
                        waits,
                        () -> fleets.connect(known.cluster()),
                        latest.get(),
                        change,
                        listener,
                        cancellation)) {
            opening.accept(run);
            if (run.now().finished()) {
                return run.now();
            }
            return switch (known.kind()) {
                case RENEWAL -> Renewal.drive(run);
                case CA -> new Rollover(run).drive();
                case CONNECT -> ConnectRotation.drive(run);
            };
        }
    }

    private void log(Draft draft, CertRotation rotation, String action, String message) {
        Activity.add(
                draft,
                new Activity.Entry(wiring.clock().instant(), rotation.cluster(), action, message, rotation.id()));
    }
}
