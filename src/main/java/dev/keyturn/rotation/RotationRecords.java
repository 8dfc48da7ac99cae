package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.Certificates;
import dev.keyturn.preferences.Section;
import dev.keyturn.tokens.Holder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The preferences' section of rotations, oldest first.
 *
 * @param revealed the rotations whose secret was shown to somebody. It stands apart from the journals, which only
 *     their drivers may write
 * @param revoked the SHA-256 of each secret that must never work again
 */
public record RotationRecords(List<Rotation> all, Set<String> revealed, List<Batch> batches, Set<String> revoked) {
    public static final Section<RotationRecords> SECTION = new Section<>(
            "token-rotations", RotationRecords.class, new RotationRecords(List.of(), Set.of(), List.of(), Set.of()));

    /** A stored section may have neither batches nor revocations. */
    public RotationRecords {
        batches = requireNonNullElse(batches, List.of());
        revoked = requireNonNullElse(revoked, Set.of());
    }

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

    /** By its ID, or by a prefix that nothing else has. */
    public Optional<BatchStatus> findBatch(String typed) {
        String prefix = typed.strip().toLowerCase(Locale.ROOT);
        List<Batch> found = batches.stream()
                .filter(batch -> !prefix.isEmpty() && batch.id().startsWith(prefix))
                .toList();
        return found.size() == 1 && all.stream().noneMatch(each -> each.id().startsWith(prefix))
                ? Optional.of(statusOf(found.get(0)))
                : Optional.empty();
    }

    public List<BatchStatus> batchStatuses() {
        return batches.stream().map(this::statusOf).toList();
    }

    BatchStatus statusOf(Batch batch) {
        return new BatchStatus(
                batch,
                all.stream()
                        .filter(each -> batch.id().equals(each.terms().batch()))
                        .toList());
    }

    static String hashOf(Secret secret) {
        return Certificates.sha256(secret.utf8());
    }

    RotationRecords revoking(Secret secret) {
        return new RotationRecords(
                all,
                revealed,
                batches,
                Stream.concat(revoked.stream(), Stream.of(hashOf(secret))).collect(toSet()));
    }

    RotationRecords with(Batch next) {
        return new RotationRecords(
                all,
                revealed,
                Stream.concat(batches.stream().filter(each -> !each.id().equals(next.id())), Stream.of(next))
                        .sorted(Comparator.comparing(Batch::started))
                        .toList(),
                revoked);
    }

    public List<Rotation> unfinished() {
        return all.stream().filter(rotation -> !rotation.isFinished()).toList();
    }

    /** By node, the successors of revoked tokens whose services there have not been moved. A configuration that has one has not been loaded. */
    public Map<String, List<Secret>> unloadedSuccessors(String cluster) {
        Map<String, List<Secret>> byNode = new HashMap<>();
        for (Rotation rotation : all) {
            if (rotation.cluster().equals(cluster)
                    && rotation.terms().revoked()
                    && !rotation.successor().secret().isEmpty()) {
                Stream.concat(
                                rotation.deliveries().stream()
                                        .filter(each -> !each.isSettled())
                                        .map(Delivery::holder),
                                rotation.terms().dismissed().stream())
                        .filter(holder -> holder.kind() == Holder.Kind.SERVICES)
                        .flatMap(holder -> holder.nodes().stream())
                        .forEach(node -> byNode.computeIfAbsent(node.text(), name -> new ArrayList<>())
                                .add(rotation.successor().secret()));
            }
        }
        return byNode;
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

    /** Its batch keeps a line about one that was unfinished. */
    RotationRecords forgetting(Rotation rotation) {
        Batch.Skipped line = new Batch.Skipped(
                null,
                rotation.old().accessor(),
                rotation.title(),
                "its rotation was forgotten"
                        + (rotation.issued()
                                ? ", and its successor " + rotation.successor().accessor() + " exists too"
                                : ""));
        return batches.stream()
                .filter(batch -> !rotation.isFinished() && batch.id().equals(rotation.leadId()))
                .findFirst()
                .map(batch -> with(batch.skipping(line)))
                .orElse(this)
                .without(each -> each.id().equals(rotation.id()));
    }

    public RotationRecords without(Predicate<Rotation> unwanted) {
        List<Rotation> kept = all.stream().filter(unwanted.negate()).toList();
        Set<String> led = kept.stream().map(Rotation::leadId).collect(toSet());
        return new RotationRecords(
                kept,
                kept.stream().map(Rotation::id).filter(revealed::contains).collect(toSet()),
                batches.stream().filter(batch -> led.contains(batch.id())).toList(),
                revoked);
    }

    /** Erases the secrets that no rollback can use any more, and drops the oldest of the rotations without any. */
    public RotationRecords tidied(Instant now) {
        Set<String> rotatedAgain = all.stream()
                .filter(each -> each.state() == Rotation.State.DONE && !each.lacksSuccessor())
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
        return new RotationRecords(erased, revealed, batches, revoked)
                .without(rotation -> surplus.contains(rotation.id()));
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
        return new RotationRecords(List.copyOf(rotations), revealed, batches, revoked);
    }

    /** New ones. */
    RotationRecords withAll(List<Rotation> more) {
        return new RotationRecords(Stream.concat(all.stream(), more.stream()).toList(), revealed, batches, revoked);
    }

    RotationRecords withRevealed(String id) {
        return new RotationRecords(
                all, Stream.concat(revealed.stream(), Stream.of(id)).collect(toSet()), batches, revoked);
    }
}
