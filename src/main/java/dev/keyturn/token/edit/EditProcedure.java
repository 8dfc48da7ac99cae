package dev.keyturn.token.edit;

import dev.keyturn.base.BlockedException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.Steps;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.plan.TokenChecks;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Changes a token's description, and what Keyturn remembers about it. */
public record EditProcedure(Function<String, RotationContext> connect) implements Procedure<EditPlan, TokenEdit> {
    private static final int KEPT_FINISHED = 1000;

    private record EditStatus(TokenEdit journal) implements Status {
        @Override
        public String name() {
            return "edit " + id() + " of '"
                    + PlainText.shorten(journal.changes().token().title(), 60) + "'";
        }

        @Override
        public List<Fact> facts() {
            return List.of(
                    new Fact("Token", "accessor", journal.changes().token().accessor(), ""));
        }

        @Override
        public List<Row> rows() {
            Result result = isFinished() ? Result.DELIVERED : Result.PENDING;
            return journal.changes().inWords().stream()
                    .map(words -> new Row("change", result, (journal.reverse() ? "Undone: " : "") + words, List.of()))
                    .toList();
        }

        @Override
        public String rowKind() {
            return "change";
        }

        @Override
        public Optional<Instant> rollbackUntil() {
            return Optional.ofNullable(journal.done())
                    .filter(done -> state() == State.DONE)
                    .map(done -> done.plus(Rotation.ROLLBACK_PERIOD));
        }

        @Override
        public void describe(Json json, boolean driven) {
            json.put("kind", "edit")
                    .put("accessor", journal.changes().token().accessor())
                    .put("oldAccessor", null)
                    .put("newAccessor", null)
                    .put("holders", List.of())
                    .put("changes", journal.changes().inWords());
        }
    }

    @Override
    public Class<EditPlan> planType() {
        return EditPlan.class;
    }

    @Override
    public Table<TokenEdit> table() {
        return TokenEdit.TABLE;
    }

    @Override
    public Beginning<TokenEdit> begin(EditPlan plan, Supplier<String> freeIds, Instant now) {
        return new Beginning<>(
                new TokenEdit(freeIds.get(), plan.cluster(), now, plan.changes(), null, false, false, null),
                draft -> requireSettled(draft, plan.changes()));
    }

    @Override
    public Steps<TokenEdit> open(Execution<TokenEdit> execution) {
        return new EditSteps(connect.apply(execution.journal().cluster()), execution);
    }

    @Override
    public Status status(TokenEdit journal, Sections sections) {
        return new EditStatus(journal);
    }

    @Override
    public void requireRollbackPossible(TokenEdit journal, Sections sections, Instant now) {
        requireSettled(sections, journal.changes());
        if (!journal.reverse() && !new EditStatus(journal).canBeRolledBack(now)) {
            throw new KeyturnException(
                    ErrorCode.ROLLBACK_IMPOSSIBLE,
                    "edit " + journal.id() + " can be rolled back for 7 days only",
                    "edit the token again instead");
        }
    }

    @Override
    public Optional<Instant> tidy(Transaction draft, Instant now) {
        List<TokenEdit> finished =
                draft.all(table()).stream().filter(TokenEdit::isFinished).toList();
        finished.subList(0, Math.max(0, finished.size() - KEPT_FINISHED)).forEach(each -> remove(draft, each));
        return Optional.empty();
    }

    /** A rotation holds its two tokens against each other, and hands the note on at its end. */
    private static void requireSettled(Sections sections, TokenEdit.Changes changes) {
        new RotationRecords(sections)
                .unfinishedInvolving(changes.token().accessor())
                .ifPresent(other -> {
                    throw new BlockedException(List.of(TokenChecks.alreadyRotating(other)));
                });
    }
}
