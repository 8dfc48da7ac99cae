package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.preferences.Section;
import dev.keyturn.tokens.Holder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The preferences' section of rotations, oldest first.
 *
 * @param revealed the rotations whose secret was shown to somebody. It stands apart from the journals, which only
 *     their drivers may write
 */
public record RotationRecords(List<Rotation> all, Set<String> revealed) {
    public static final Section<RotationRecords> SECTION =
            new Section<>("token-rotations", RotationRecords.class, new RotationRecords(List.of(), Set.of()));

    private static final int KEPT_FINISHED = 1000;

    public Optional<Rotation> find(String id) {
        return all.stream().filter(rotation -> rotation.id().equals(id)).findFirst();
    }

    /** By its ID, or by a prefix that only one has. */
    public Rotation choose(String typed) {
        String prefix = typed.strip().toLowerCase(Locale.ROOT);
        List<Rotation> found = all.stream()
                .filter(rotation -> !prefix.isEmpty() && rotation.id().startsWith(prefix))
                .toList();
        if (found.size() != 1) {
            throw new KeyturnException(
                    "unknown-rotation",
                    (found.isEmpty() ? "no rotation has" : "several rotations have") + " an ID that starts with '"
                            + PlainText.hideSecrets(typed) + "'",
                    "'keyturn rotation list' shows them");
        }
        return found.get(0);
    }

    public List<Rotation> unfinished() {
        return all.stream().filter(rotation -> !rotation.isFinished()).toList();
    }

    /** The places that a rollback has to serve. A manual one counts once it is confirmed or the secret was given out. */
    public List<Delivery> changedBy(Rotation rotation) {
        return rotation.deliveries().stream()
                .filter(each -> each.isSettled()
                        || (each.holder().kind() == Holder.Kind.MANUAL
                                ? revealed.contains(rotation.id())
                                : each.touched()))
                .toList();
    }

    public RotationRecords without(Predicate<Rotation> unwanted) {
        List<Rotation> kept = all.stream().filter(unwanted.negate()).toList();
        return new RotationRecords(
                kept, kept.stream().map(Rotation::id).filter(revealed::contains).collect(toSet()));
    }

    /** Erases the secrets that no rollback can use any more, and drops the oldest of the rotations without any. */
    public RotationRecords tidied(Instant now) {
        Set<String> rotatedAgain = all.stream()
                .filter(each -> each.state() == Rotation.State.DONE)
                .map(each -> each.old().accessor())
                .collect(toSet());
        List<Rotation> erased = all.stream()
                .map(rotation -> {
                    boolean spent = rotation.isFinished()
                            && !rotation.old().secret().isEmpty()
                            && (rotation.reverse()
                                    || rotatedAgain.contains(
                                            rotation.successor().accessor())
                                    || !requireNonNull(rotation.done())
                                            .plus(Rotation.ROLLBACK_PERIOD)
                                            .isAfter(now));
                    return spent ? rotation.edit(RotationEdit::eraseSecrets) : rotation;
                })
                .toList();
        List<String> history = erased.stream()
                .filter(each -> each.isFinished() && each.old().secret().isEmpty())
                .map(Rotation::id)
                .toList();
        Set<String> surplus = Set.copyOf(history.subList(0, Math.max(0, history.size() - KEPT_FINISHED)));
        return new RotationRecords(erased, revealed).without(rotation -> surplus.contains(rotation.id()));
    }

    Optional<Rotation> unfinishedInvolving(String accessor) {
        return unfinished().stream()
                .filter(rotation -> rotation.involves(accessor))
                .findFirst();
    }

    RotationRecords with(Rotation next) {
        List<Rotation> rotations = new ArrayList<>(all);
        rotations.replaceAll(each -> each.id().equals(next.id()) ? next : each);
        if (find(next.id()).isEmpty()) {
            rotations.add(next);
        }
        return new RotationRecords(List.copyOf(rotations), revealed);
    }

    RotationRecords withRevealed(String id) {
        return new RotationRecords(
                all, Stream.concat(revealed.stream(), Stream.of(id)).collect(toSet()));
    }
}
