package dev.keyturn.rotation;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.preferences.Draft;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.procedure.Activity;
import dev.keyturn.procedure.BlockedException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Plans, starts, resumes and rolls back batches. The calls that drive one block until it ends or pauses. */
public final class Batches {
    private final Rotations rotations;
    private final Preferences preferences;

    Batches(Rotations rotations, Preferences preferences) {
        this.rotations = rotations;
        this.preferences = preferences;
    }

    public BatchPlan plan(ConsulCluster cluster, BatchRequest request) {
        cluster.freeze();
        return new BatchPlanner(rotations.around(cluster), request).plan();
    }

    /** Every rotation is journalled, in one write, before the first begins. */
    public BatchStatus start(BatchPlan plan, RotationListener listener, Cancellation cancellation) {
        if (!plan.openBlockers().isEmpty()) {
            throw new BlockedException(plan.openBlockers());
        }
        if (plan.waves().isEmpty()) {
            throw new KeyturnException("nothing-to-rotate", "no token is left to rotate", "");
        }
        Iterator<String> ids = rotations.freeIds();
        String id = ids.next();
        return rotations.connected(id, plan.cluster(), around -> {
            Instant now = around.clock().instant();
            List<List<Rotation>> waves = plan.waves().stream()
                    .map(wave -> wave.stream()
                            .map(each -> Rotation.begin(
                                    ids.next(),
                                    plan.cluster(),
                                    each.terms().within(id),
                                    each.old(),
                                    each.deliveries(),
                                    now))
                            .toList())
                    .toList();
            List<Rotation> members = waves.stream().flatMap(List::stream).toList();
            members.get(0).requireSameCluster(around.cluster().identity());
            Batch batch = new Batch(
                    id,
                    plan.cluster(),
                    now,
                    waves.stream()
                            .map(wave -> wave.stream().map(Rotation::id).toList())
                            .toList(),
                    plan.skipped(),
                    plan.request().skip(),
                    false,
                    false);
            return new Claims(around).holding(id, members, false, listener, told -> {
                preferences.update(draft -> {
                    members.forEach(member -> Rotations.requireFree(draft, member));
                    draft.change(
                            RotationRecords.SECTION,
                            records -> records.withAll(members).with(batch));
                    log(
                            draft,
                            around,
                            batch,
                            "batch-started",
                            "Began to rotate " + PlainText.count(members.size(), "token") + " in "
                                    + PlainText.count(waves.size(), "wave"));
                });
                told.changed(members.get(0));
                return new BatchDrive(around, id, told, cancellation).toEnd();
            });
        });
    }

    /**
     * Goes on in the direction that the batch has. A finished one is returned as it is.
     *
     * @param skip another number of dead nodes that may be passed over; null to keep it
     */
    public BatchStatus resume(
            String id,
            Resumption change,
            @Nullable Integer skip,
            RotationListener listener,
            Cancellation cancellation) {
        return drive(
                id,
                listener,
                cancellation,
                (drive, status) -> status.isFinished()
                        ? status
                        : drive.turn(status.batch().reverse(), change, skip).toEnd());
    }

    /** What a resume with that change would deliver. It changes nothing. */
    public List<ResumePlan> preview(String id, Resumption change) {
        Batch batch = status(id).batch();
        return rotations.asking(
                batch.cluster(),
                around -> new BatchDrive(around, batch.id(), RotationListener.NONE, Cancellation.never())
                        .preview(change));
    }

    /** Wave by wave, the last first. A token that cannot come back keeps its successor, and is listed. */
    public BatchStatus rollback(
            String id, @Nullable Duration trial, RotationListener listener, Cancellation cancellation) {
        return drive(
                id,
                listener,
                cancellation,
                (drive, status) -> status.isFinished() && status.batch().reverse()
                        ? status
                        : drive.turn(true, new Resumption(List.of(), List.of(), Set.of(), trial, false), null)
                                .toEnd());
    }

    /** As {@link Rotations#forget}, for all its rotations. */
    public List<String> forget(String id, boolean evenIfExposed) {
        return status(id).members().stream().sorted(Comparator.comparing(each -> !each.isExposed())).toList().stream()
                .flatMap(each -> rotations.forget(each.id(), evenIfExposed).stream())
                .toList();
    }

    public BatchStatus status(String id) {
        return rotations
                .records()
                .findBatch(id)
                .orElseThrow(() -> new KeyturnException(
                        "unknown-rotation",
                        "there is no batch " + PlainText.hideSecrets(id),
                        "'keyturn rotation list' shows them"));
    }

    private BatchStatus drive(
            String typed,
            RotationListener listener,
            Cancellation cancellation,
            BiFunction<BatchDrive, BatchStatus, BatchStatus> work) {
        Batch batch = status(typed).batch();
        return rotations.connected(batch.id(), batch.cluster(), around -> {
            BatchStatus status = status(batch.id());
            status.members().get(0).requireSameCluster(around.cluster().identity());
            return new Claims(around)
                    .holding(
                            batch.id(),
                            status.members(),
                            status.members().stream().anyMatch(Rotation::isExposed),
                            listener,
                            told -> work.apply(new BatchDrive(around, batch.id(), told, cancellation), status));
        });
    }

    static void log(Draft draft, Surroundings around, Batch batch, String action, String message) {
        Activity.add(draft, new Activity.Entry(around.clock().instant(), batch.cluster(), action, message, batch.id()));
    }
}
