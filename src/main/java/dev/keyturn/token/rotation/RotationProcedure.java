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
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.plan.TokenChecks;
import dev.keyturn.token.plan.TokenPlan;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The rotation, creation, delivery or retirement of one token, or what follows its revocation. */
record RotationProcedure(Rotations rotations) implements Procedure<TokenPlan, Rotation> {
    @Override
    public Class<TokenPlan> planType() {
        return TokenPlan.class;
    }

    @Override
    public Table<Rotation> table() {
        return RotationRecords.ROTATIONS;
    }

    @Override
    public Beginning<Rotation> begin(TokenPlan plan, Supplier<String> freeIds, Instant now) {
        Rotation rotation = plan.begin(freeIds.get(), now);
        return new Beginning<>(rotation, draft -> requireFree(draft, List.of(rotation)));
    }

    /** Throws if another rotation of one of the tokens has begun since the plan. */
    static void requireFree(Transaction draft, List<Rotation> wanted) {

        Set<String> accessors =
                wanted.stream().flatMap(each -> each.accessors().stream()).collect(toSet());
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
        RotationRecords records = new RotationRecords(sections);
        return new RotationStatus(
                journal,
                journal.hasManualHolder() && records.isRevealed(journal.id()),
                records.hasLostOldToken(journal));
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
        Purpose purpose = journal.terms().purpose();
        String token = journal.quotedTitle();
        String name = "the " + purpose.noun + " of " + token;
        return switch (event) {
            case STARTED -> "Began to " + purpose.verb + " " + token;
            case PAUSED ->
                "Paused " + name + ": " + requireNonNull(journal.pause()).message();
            case WAITING -> "Began the grace period of " + name;
            case APPROVED -> "Ended the grace period of " + name;
            case RESUMED -> "Resumed " + name;
            case DONE -> purpose.past + " " + token;
            case ROLLBACK_STARTED -> "Began to roll back " + name;
            case ROLLED_BACK -> "Rolled back " + name;
            case FORGOTTEN ->
                "Forgot " + name
                        + (journal.replacesOld()
                                ? " from " + String.join(" to ", journal.accessors())
                                : ", " + journal.subject().accessor());
        };
    }
}
