package dev.keyturn.token.journal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Secret;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.procedure.Journals;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.holder.ServicesHolder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The stored rotations and batches, oldest first, and what is remembered about their secrets. */
public record RotationRecords(Sections sections) {
    public static final Table<Rotation> ROTATIONS = new Table<>("token-journals", Rotation.class);
    public static final Table<Batch> BATCHES = new Table<>("batch-journals", Batch.class);

    /** The IDs of the rotations whose secret was shown to somebody. It is not in their journals, which only their drivers write. */
    private static final Table<String> REVEALED = new Table<>("revealed-rotations", String.class);

    /** The SHA-256 of each secret that must never work again. */
    private static final Table<String> REVOKED = new Table<>("revoked-secrets", String.class);

    private static final int KEPT_FINISHED = 1000;

    public List<Rotation> all() {
        return sections.all(ROTATIONS);
    }

    public List<Batch> batches() {
        return sections.all(BATCHES);
    }

    public List<Rotation> unfinished() {
        return Journals.unfinished(sections, ROTATIONS);
    }

    /** Finds one by its ID, or by a prefix that only one has. */
    public Rotation choose(String typed) {
        return Journals.only(Journals.matching(sections, ROTATIONS, typed), typed);
    }

    /** Returns the accessors of the tokens that finished procedures have deleted. */
    public Set<String> deleted() {
        return all().stream()
                .filter(each -> each.isFinished() && each.removesOutgoing())
                .map(each -> each.token(each.outgoing()).accessor())
                .collect(toSet());
    }

    /** Returns the titles of the tokens that were made by procedures which were still at work after that time, by accessor. */
    public Map<String, String> madeSince(Instant time) {
        return all().stream()
                .filter(each -> each.issued() && !each.updated().isBefore(time))
                .collect(Collectors.toMap(
                        each -> each.successor().accessor(), Rotation::title, (first, later) -> later));
    }

    /** Returns the secrets of the tokens that this one has succeeded, the latest first, as far as they are still kept. */
    public List<Secret> predecessorsOf(String accessor) {
        Map<String, Rotation> bySuccessor = new HashMap<>();
        all().stream()
                .filter(each -> each.replacesOld() && !each.reverse())
                .forEach(each -> bySuccessor.put(each.successor().accessor(), each));
        return Stream.iterate(
                        bySuccessor.get(accessor),
                        Objects::nonNull,
                        each -> bySuccessor.get(each.old().accessor()))
                .map(each -> each.old().secret())
                .filter(secret -> !secret.isEmpty())
                .toList();
    }

    public boolean isRevealed(String id) {
        return sections.find(REVEALED, id).isPresent();
    }

    public boolean isRevoked(Secret secret) {
        return sections.find(REVOKED, hashOf(secret)).isPresent();
    }

    /** Returns whether the token that a rollback would return to has been revoked. */
    public boolean hasLostOldToken(Rotation rotation) {
        return rotation.hasOldToken()
                && !rotation.isErased()
                && isRevoked(rotation.old().secret());
    }

    /** Returns, by node, the successors of revoked tokens whose services there have not been moved. A configuration that has one has not been loaded. */
    public Map<String, List<Secret>> unloadedSuccessors(String cluster) {
        Map<String, List<Secret>> byNode = new HashMap<>();
        for (Rotation rotation : all()) {
            if (rotation.cluster().equals(cluster)
                    && rotation.terms().revoked()
                    && !rotation.successor().secret().isEmpty()) {
                Stream.concat(
                                rotation.deliveries().stream()
                                        .filter(each -> !each.isSettled())
                                        .map(Delivery::holder),
                                rotation.terms().dismissed().stream())
                        .filter(holder -> holder instanceof ServicesHolder)
                        .flatMap(holder -> holder.nodes().stream())
                        .forEach(node -> byNode.computeIfAbsent(node.text(), name -> new ArrayList<>())
                                .add(rotation.successor().secret()));
            }
        }
        return byNode;
    }

    public static void removeCluster(Transaction draft, String cluster) {
        remove(
                draft,
                draft.all(ROTATIONS).stream()
                        .filter(each -> each.cluster().equals(cluster))
                        .toList());
    }

    public Optional<Rotation> unfinishedInvolving(String accessor) {
        return unfinished().stream()
                .filter(rotation -> rotation.involves(accessor))
                .findFirst();
    }

    public List<Rotation> membersOf(Batch batch) {
        return batch.waves().stream()
                .flatMap(List::stream)
                .flatMap(id -> sections.find(ROTATIONS, id).stream())
                .toList();
    }

    public static String hashOf(Secret secret) {
        return Certificates.sha256(secret.utf8());
    }

    public static void revoke(Transaction draft, Secret secret) {
        draft.put(REVOKED, hashOf(secret), hashOf(secret));
    }

    public static void reveal(Transaction draft, String id) {
        draft.put(REVEALED, id, id);
    }

    /** The members of a batch share a trial, and whichever led it has the damage that a new holder of this one explains. */
    public static void explainDamageOfSiblings(Transaction draft, Rotation member) {
        for (Rotation other : new RotationRecords(draft).unfinished()) {
            Baseline baseline = other.baseline();
            if (baseline != null
                    && other.leadId().equals(member.leadId())
                    && !other.id().equals(member.id())) {
                draft.put(ROTATIONS, other.id(), other.edit(edit -> edit.baseline = baseline.explained()));
            }
        }
    }

    /** Its batch keeps a line about one that was unfinished. */
    public static void forget(Transaction draft, Rotation rotation) {
        Batch.Skipped line = new Batch.Skipped(
                null,
                rotation.old().accessor(),
                rotation.title(),
                "its rotation was forgotten"
                        + (rotation.issued()
                                ? ", and its replacement "
                                        + rotation.successor().accessor() + " exists too"
                                : ""));
        draft.find(BATCHES, rotation.leadId())
                .filter(batch -> !rotation.isFinished())
                .ifPresent(batch -> Journals.save(draft, BATCHES, batch.skipping(line)));
        remove(draft, List.of(rotation));
    }

    /** Erases the secrets that no rollback can use any more, and drops the oldest rotations that have none. Returns when the next is due. */
    public static Optional<Instant> tidy(Transaction draft, Instant now) {
        List<Rotation> finished =
                draft.all(ROTATIONS).stream().filter(Rotation::isFinished).toList();
        Set<String> rotatedAgain = finished.stream()
                .filter(each -> !each.reverse() && each.replacesOld())
                .map(each -> each.old().accessor())
                .collect(toSet());
        List<Rotation> history = new ArrayList<>();
        List<Instant> due = new ArrayList<>();
        for (Rotation rotation : finished) {
            boolean spent = rotation.isErased()
                    || rotation.reverse()
                    || rotatedAgain.contains(rotation.successor().accessor());
            Instant end = spent
                    ? now
                    : requireNonNullElse(rotation.done(), rotation.updated()).plus(Rotation.ROLLBACK_PERIOD);
            if (end.isAfter(now)) {
                due.add(end);
            } else {
                draft.put(ROTATIONS, rotation.id(), rotation.edit(RotationEdit::eraseSecrets));
                history.add(rotation);
            }
        }
        remove(draft, history.subList(0, Math.max(0, history.size() - KEPT_FINISHED)));
        for (Batch batch : Journals.unfinished(draft, BATCHES)) {
            // Its last member may have been resumed alone, or forgotten.
            if (new RotationRecords(draft)
                    .membersOf(batch).stream()
                            .allMatch(each -> each.isFinished() && (each.reverse() || !batch.reverse()))) {
                Journals.save(draft, BATCHES, batch.at(new Journal.Position(batch.reverse(), true, null), now));
            }
        }
        return due.stream().min(Comparator.naturalOrder());
    }

    /** A batch goes with its last member. */
    private static void remove(Transaction draft, List<Rotation> rotations) {
        for (Rotation rotation : rotations) {
            Journals.remove(draft, ROTATIONS, rotation.id());
            draft.remove(REVEALED, rotation.id());
        }
        rotations.stream()
                .map(Rotation::leadId)
                .distinct()
                .flatMap(id -> draft.find(BATCHES, id).stream())
                .filter(batch -> new RotationRecords(draft).membersOf(batch).isEmpty())
                .forEach(batch -> Journals.remove(draft, BATCHES, batch.id()));
    }
}
