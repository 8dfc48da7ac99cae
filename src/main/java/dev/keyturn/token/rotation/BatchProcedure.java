package dev.keyturn.token.rotation;

import static java.util.Objects.requireNonNullElseGet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Event;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.Steps;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.token.journal.Batch;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.RotationPlan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Several rotations with one plan, in waves. */
final class BatchProcedure implements Procedure<BatchPlan, Batch> {
    private final Rotations rotations;

    /** These are the members of the batches that are about to start, which are claimed before they are stored. */
    private final Map<String, List<Rotation>> starting = new ConcurrentHashMap<>();

    BatchProcedure(Rotations rotations) {
        this.rotations = rotations;
    }

    @Override
    public Class<BatchPlan> planType() {
        return BatchPlan.class;
    }

    @Override
    public Table<Batch> table() {
        return RotationRecords.BATCHES;
    }

    /** Every rotation is journalled, in one write, before the first begins. */
    @Override
    public Beginning<Batch> begin(BatchPlan plan, Supplier<String> freeIds, Instant now) {
        if (!plan.hasWork()) {
            throw new KeyturnException(ErrorCode.NOTHING_TO_ROTATE, "no token is left to rotate", "");
        }
        String id = freeIds.get();
        List<Rotation> members = new ArrayList<>();
        List<List<String>> waves = new ArrayList<>();
        for (List<RotationPlan> wave : plan.waves()) {
            List<Rotation> begun = wave.stream()
                    .map(each -> Rotation.begin(
                            freeIds.get(), plan.cluster(), each.terms().within(id), each.old(), each.deliveries(), now))
                    .toList();
            members.addAll(begun);
            waves.add(begun.stream().map(Rotation::id).toList());
        }
        starting.put(id, members);
        return new Beginning<>(
                new Batch(
                        id,
                        plan.cluster(),
                        now,
                        waves,
                        plan.skipped(),
                        plan.request().skip(),
                        false,
                        false,
                        null),
                draft -> {
                    RotationProcedure.requireFree(draft, members);
                    members.forEach(member -> rotations.procedure.save(draft, member));
                });
    }

    @Override
    public Steps<Batch> open(Execution<Batch> execution) {
        Batch batch = execution.journal();
        List<Rotation> members = requireNonNullElseGet(
                starting.remove(batch.id()), () -> rotations.records().membersOf(batch));
        return new BatchSteps(rotations.connect(batch.cluster()), execution, rotations.procedure, members);
    }

    @Override
    public Status status(Batch journal, Sections sections) {
        return new BatchStatus(
                journal,
                new RotationRecords(sections)
                        .membersOf(journal).stream()
                                .map(each -> rotations.procedure.status(each, sections))
                                .toList());
    }

    /** A token that cannot come back keeps its successor and is listed, so only a batch with none that can is refused. */
    @Override
    public void requireRollbackPossible(Batch journal, Sections sections, Instant now) {
        RotationRecords records = new RotationRecords(sections);
        List<KeyturnException> refusals = new ArrayList<>();
        for (Rotation member : records.membersOf(journal)) {
            try {
                RollbackChange.requirePossible(member, records, now);
                return;
            } catch (KeyturnException e) {
                refusals.add(e);
            }
        }
        throw refusals.get(0);
    }

    @Override
    public String action(Event event, Batch journal) {
        return switch (event) {
            case ROLLBACK_STARTED -> "batch-rollback";
            case RESUMED -> journal.reverse() ? "batch-rollback" : "batch-resumed";
            default -> "batch-" + event.name().toLowerCase(Locale.ROOT).replace('_', '-');
        };
    }

    @Override
    public String message(Event event, Batch journal) {
        return switch (event) {
            case STARTED ->
                "Began a batch of " + PlainText.count(journal.size(), "token") + " in "
                        + PlainText.count(journal.waves().size(), "wave");
            case RESUMED -> "Resumed the batch";
            case WAITING -> "Began the batch's grace period";
            case DONE -> "Finished the batch";
            case ROLLBACK_STARTED -> "Began to roll the batch back";
            case ROLLED_BACK -> "Rolled the batch back";
            case PAUSED, APPROVED, FORGOTTEN -> Procedure.super.message(event, journal);
        };
    }
}
