package dev.keyturn.token.rotation;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BlockedException;
import dev.keyturn.procedure.Event;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.Steps;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.TokenChecks;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The rotation of one token, or what follows its revocation. */
record RotationProcedure(Rotations rotations) implements Procedure<RotationPlan, Rotation> {
    @Override
    public Class<RotationPlan> planType() {
        return RotationPlan.class;
    }

    @Override
    public Table<Rotation> table() {
        return RotationRecords.ROTATIONS;
    }

    @Override
    public Beginning<Rotation> begin(RotationPlan plan, Supplier<String> freeIds, Instant now) {
        Rotation rotation =
                Rotation.begin(freeIds.get(), plan.cluster(), plan.terms(), plan.old(), plan.deliveries(), now);
        return new Beginning<>(rotation, draft -> requireFree(draft, List.of(rotation)));
    }

    /** Throws if another rotation of one of the tokens has begun since the plan. */
    static void requireFree(Transaction draft, List<Rotation> wanted) {

        Set<String> accessors =
                wanted.stream().map(each -> each.old().accessor()).collect(toSet());
        for (Rotation other : new RotationRecords(draft).unfinished()) {
            if (other.accessors().stream().anyMatch(accessors::contains)) {
                throw new BlockedException(List.of(TokenChecks.alreadyRotating(other)));
            }
        }
    }

    @Override
    public Steps<Rotation> open(Execution<Rotation> execution) {
        return new RotationSteps(rotations.connect(execution.journal().cluster()), execution);
    }

    @Override
    public RotationStatus status(Rotation journal, Sections sections) {
        return new RotationStatus(
                journal, journal.hasManualHolder() && new RotationRecords(sections).isRevealed(journal.id()));
    }

    @Override
    public void requireRollbackPossible(Rotation journal, Sections sections, Instant now) {
        RollbackChange.requirePossible(journal, new RotationRecords(sections), now);
    }

    @Override
    public void remove(Transaction draft, Rotation journal) {
        RotationRecords.forget(draft, journal);
    }

    @Override
    public Optional<Instant> tidy(Transaction draft, Instant now) {
        return RotationRecords.tidy(draft, now);
    }

    @Override
    public String message(Event event, Rotation journal) {
        String token = journal.quotedTitle();
        return switch (event) {
            case STARTED -> "Began to rotate " + token;
            case PAUSED ->
                "Paused the rotation of " + token + ": "
                        + requireNonNull(journal.pause()).message();
            case RESUMED -> "Resumed the rotation of " + token;
            case DONE -> "Rotated " + token;
            case ROLLBACK_STARTED -> "Began to roll back the rotation of " + token;
            case ROLLED_BACK -> "Rolled back the rotation of " + token;
            case FORGOTTEN -> "Forgot the rotation of " + token + " from " + String.join(" to ", journal.accessors());
        };
    }
}
