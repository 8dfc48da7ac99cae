package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Unchecked;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A batch with its rotations as they stand. */
public record BatchStatus(Batch batch, List<Rotation> members) {
    public String id() {
        return batch.id();
    }

    public String title() {
        return "Batch of " + PlainText.count(members.size(), "token");
    }

    /** As a rotation's, with "running" for its three working ones. */
    public String state() {
        if (isFinished()) {
            return (batch.reverse() ? Rotation.State.ROLLED_BACK : Rotation.State.DONE).word();
        }
        return paused().isPresent()
                ? Rotation.State.PAUSED.word()
                : batch.reverse() ? Rotation.State.ROLLING_BACK.word() : "running";
    }

    public boolean isFinished() {
        return batch.finished() && members.stream().allMatch(Rotation::isFinished);
    }

    /** The one that made its wave pause. */
    public Optional<Rotation> paused() {
        return members.stream()
                .filter(each -> each.pause() != null && !each.isFinished())
                .min(Comparator.comparing(
                        each -> requireNonNull(each.pause()).code().equals(Pause.WAVE)));
    }

    /** Counted from 1. */
    public int waveOf(Rotation member) {
        return IntStream.range(0, batch.waves().size())
                        .filter(i -> batch.waves().get(i).contains(member.id()))
                        .findFirst()
                        .orElse(-1)
                + 1;
    }

    /** How many have got to where the batch is going. */
    public long arrived() {
        return members.stream()
                .filter(each -> each.state() == (batch.reverse() ? Rotation.State.ROLLED_BACK : Rotation.State.DONE))
                .count();
    }

    public boolean isFullyChecked() {
        return batch.skipped().isEmpty() && members.stream().allMatch(Rotation::isFullyChecked);
    }

    /** What was skipped, and what no trial saw. */
    public List<Unchecked> unchecked() {
        return Stream.concat(
                        batch.skipped().stream().map(each -> new Unchecked(each.title(), "skipped: " + each.reason())),
                        members.stream().flatMap(each -> each.unchecked().stream()))
                .distinct()
                .toList();
    }
}
