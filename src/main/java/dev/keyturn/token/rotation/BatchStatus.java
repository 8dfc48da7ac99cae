package dev.keyturn.token.rotation;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.token.journal.Batch;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A batch with its rotations as they stand. */
public record BatchStatus(Batch journal, List<RotationStatus> rotations) implements Status {
    @Override
    public List<Status> members() {
        return List.copyOf(rotations);
    }

    @Override
    public Status updated(Map<String, Status> newer) {
        BatchStatus own = newer.get(id()) instanceof BatchStatus latest ? latest : this;
        return new BatchStatus(
                own.journal,
                rotations.stream()
                        .map(each -> (RotationStatus) each.updated(newer))
                        .toList());
    }

    @Override
    public String title() {
        return "Batch of " + PlainText.count(rotations.size(), "token");
    }

    @Override
    public String name() {
        return "batch " + id();
    }

    @Override
    public boolean isFinished() {
        return journal.finished() && rotations.stream().allMatch(Status::isFinished);
    }

    @Override
    public boolean isExposed() {
        return rotations.stream().anyMatch(Status::isExposed);
    }

    @Override
    public State state() {
        return pause() == null
                        && !journal.reverse()
                        && rotations.stream().anyMatch(each -> each.state() == State.WAITING)
                ? State.WAITING
                : Status.super.state();
    }

    @Override
    public Optional<Instant> due() {
        return rotations.stream().flatMap(each -> each.due().stream()).max(Comparator.naturalOrder());
    }

    @Override
    public List<String> advice(Instant now) {
        return state() == State.WAITING ? new GraceWait(this, false).advice() : List.of();
    }

    @Override
    public @Nullable Pause pause() {
        return pausedMember().map(Status::pause).orElse(journal.pause());
    }

    @Override
    public Optional<Status> pausedMember() {
        return members().stream()
                .filter(each -> each.pause() != null && !each.isFinished())
                .min(Comparator.comparing(each -> requireNonNull(each.pause()).code() == ErrorCode.WAVE_PAUSED));
    }

    @Override
    public int waveOf(Status member) {
        return IntStream.range(0, journal.waves().size())
                        .filter(i -> journal.waves().get(i).contains(member.id()))
                        .findFirst()
                        .orElse(-1)
                + 1;
    }

    @Override
    public String standing(boolean driven) {
        return isFinished() && arrived() < rotations.size()
                ? state().word() + " (" + arrived() + " of " + rotations.size() + ")"
                : Status.super.standing(driven);
    }

    @Override
    public Badge badge(boolean driven) {
        // Members that wait for their turn still have the pause that they were resumed from.
        return driven && !isFinished()
                ? (journal.reverse() ? Badge.ROLLING_BACK : Badge.RUNNING)
                : Status.super.badge(driven);
    }

    @Override
    public Optional<Tally> tally() {
        return Optional.of(new Tally(
                arrived(),
                rotations.size(),
                arrived() + " of " + rotations.size()
                        + (journal.reverse()
                                ? " rolled back"
                                : " " + purpose().past.toLowerCase(Locale.ROOT))));
    }

    @Override
    public boolean isFullyChecked() {
        return journal.skipped().isEmpty() && rotations.stream().allMatch(Status::isFullyChecked);
    }

    @Override
    public List<String> warnings() {
        return rotations.stream()
                .flatMap(each -> each.warnings().stream())
                .distinct()
                .toList();
    }

    @Override
    public List<NotChecked> waived() {
        return rotations.stream()
                .flatMap(each -> each.waived().stream())
                .distinct()
                .toList();
    }

    @Override
    public List<NotChecked> notChecked() {
        return Stream.concat(
                        journal.skipped().stream()
                                .map(each -> new NotChecked(each.title(), "skipped: " + each.reason())),
                        rotations.stream().flatMap(each -> each.notChecked().stream()))
                .distinct()
                .toList();
    }

    @Override
    public Outcome outcome() {
        boolean watched = rotations.stream()
                .map(RotationStatus::journal)
                .allMatch(each -> each.coverage() == Rotation.Coverage.FULL || !each.isTried());
        String tokens = PlainText.count(arrived(), "token");
        return new Outcome(
                journal.reverse() ? "Rolled " + tokens + " back." : purpose().past + " " + tokens + ".",
                watched ? "" : "Not every agent was watched after the deletions; the details say what was left out.");
    }

    @Override
    public Outcome interruption() {
        return state() == State.WAITING
                ? new GraceWait(this, false).outcome()
                : new Outcome(
                        "This batch stopped midway.",
                        isExposed()
                                ? RotationStatus.EXPOSED
                                : "No token is deleted on trial. It goes on from where it stopped.");
    }

    @Override
    public boolean canBeRolledBack(Instant now) {
        return !journal.reverse()
                && rotations.stream().anyMatch(each -> !each.isFinished() || each.canBeRolledBack(now));
    }

    @Override
    public List<OpenAction> actions(Instant now) {
        if (state() == State.WAITING) {
            return new GraceWait(this, false).actions();
        }
        if (!(pausedMember().orElse(null) instanceof RotationStatus member)) {
            return Status.super.actions(now);
        }
        List<OpenAction> actions = new ArrayList<>(new Remedies(member.journal(), id()).ofBatch());
        if (!journal.reverse()) {
            actions.add(OpenAction.of(OpenAction.Type.SKIP, id(), "Skip dead nodes…")
                    .bringing(Resumption.AS_IT_IS.skipping(journal.skipLimit() + 1)));
        }
        return actions;
    }

    @Override
    public OpenAction.Question rollbackQuestion() {
        return new OpenAction.Question(
                "Roll the whole batch back on " + cluster() + "?",
                "Wave by wave, the last first, Keyturn restores the old tokens"
                        + (purpose() == Purpose.RETIREMENT
                                ? "."
                                : " and gives them back to their holders. Then it deletes the new ones, on trial as in the rotation."),
                "Roll back");
    }

    @Override
    public OpenAction.Question forgetQuestion() {
        return RotationStatus.forgetQuestion("Forget this batch on " + cluster() + "?", isExposed());
    }

    @Override
    public void requireFitting(Resumption resumption) {
        resumption.requireNothingForNodes();
        resumption.requireOverrulesOnly(pause(), pausedMember().orElse(this).id());
    }

    @Override
    public void describe(Json json, boolean driven) {
        Batch.describe(
                json,
                rotations.stream().flatMap(each -> each.journal().deliveries().stream()),
                journal.skipped(),
                rotations.stream()
                        .map(each -> each.json(driven && !each.isFinished()).put("wave", waveOf(each)))
                        .toList(),
                purpose());
    }

    private Purpose purpose() {
        return rotations.stream()
                .map(each -> each.journal().terms().purpose())
                .findFirst()
                .orElse(Purpose.ROTATION);
    }

    /** Counts the rotations that have got to where the batch is going. */
    private int arrived() {
        return (int) rotations.stream()
                .filter(each -> each.state() == (journal.reverse() ? State.ROLLED_BACK : State.DONE))
                .count();
    }
}
