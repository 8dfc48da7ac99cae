package dev.keyturn.renewal;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.preferences.Section;
import dev.keyturn.procedure.Blocker;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The preferences' section of renewals and rollovers, oldest first. */
public record CertRotations(List<CertRotation> all) {
    public static final Section<CertRotations> SECTION =
            new Section<>("certificate-rotations", CertRotations.class, new CertRotations(List.of()));

    private static final Duration KEPT = Duration.ofDays(400);

    /** By ID, or by its start. */
    public List<CertRotation> matching(String typed) {
        String prefix = typed.strip().toLowerCase(Locale.ROOT);
        return all.stream()
                .filter(each -> !prefix.isEmpty() && each.id().startsWith(prefix))
                .toList();
    }

    public CertRotation choose(String typed) {
        List<CertRotation> found = matching(typed);
        if (found.size() != 1) {
            throw new KeyturnException(
                    "unknown-rotation",
                    (found.isEmpty() ? "no rotation has" : "several rotations have") + " an ID that starts with '"
                            + PlainText.hideSecrets(typed) + "'",
                    "'keyturn rotation list' shows them");
        }
        return found.get(0);
    }

    public List<CertRotation> unfinished(String cluster) {
        return all.stream()
                .filter(each -> !each.finished() && each.cluster().equals(cluster))
                .toList();
    }

    /** The unfinished one of the cluster's file CA. */
    public Optional<CertRotation> rollover(String cluster) {
        return unfinished(cluster).stream()
                .filter(each -> each.kind() == CertRotation.Kind.CA)
                .findFirst();
    }

    /** The unfinished ones that must end before this may begin. Nodes may be renewed while a rollover waits for its clients. */
    public List<Blocker> conflicts(String cluster, CertRotation.Kind kind, List<Site> sites) {
        return unfinished(cluster).stream()
                .filter(other -> switch (kind) {
                    case CONNECT -> other.kind() == kind;
                    case CA -> other.kind() != CertRotation.Kind.CONNECT;
                    case RENEWAL ->
                        other.kind() == kind
                                ? shares(other, sites)
                                : other.nodes().stream().anyMatch(Standing::unsettled);
                })
                .map(other -> new Blocker(
                        Blocker.Code.ALREADY_ROTATING,
                        "rotation " + other.id() + " (" + other.title() + ") is unfinished",
                        "resume it, roll it back or forget it first"))
                .toList();
    }

    /** A later one whose work a rollback of this one would undo too. */
    public Optional<CertRotation> successorOf(CertRotation rotation) {
        return all.stream()
                .dropWhile(each -> !each.id().equals(rotation.id()))
                .skip(1)
                .filter(each -> each.cluster().equals(rotation.cluster()) && !(each.finished() && each.reverse()))
                .filter(each -> each.kind() == CertRotation.Kind.CA
                        || (each.kind() == CertRotation.Kind.RENEWAL
                                && (rotation.kind() == CertRotation.Kind.RENEWAL
                                        ? shares(each, rotation.sites())
                                        : !each.finished())))
                .findFirst();
    }

    public CertRotations with(CertRotation rotation) {
        return new CertRotations(
                all.stream().anyMatch(each -> each.id().equals(rotation.id()))
                        ? all.stream()
                                .map(each -> each.id().equals(rotation.id()) ? rotation : each)
                                .toList()
                        : Stream.concat(all.stream(), Stream.of(rotation)).toList());
    }

    /** A certificate may be handed out while a driver has the journal, which then lacks that mark. */
    CertRotation withHandOuts(CertRotation rotation) {
        return all.stream()
                        .anyMatch(each ->
                                each.id().equals(rotation.id()) && each.marks().contains(CertRotation.Mark.HANDED_OUT))
                ? rotation.edit(rotation.updated(), edit -> edit.marks.add(CertRotation.Mark.HANDED_OUT))
                : rotation;
    }

    public CertRotations without(Predicate<CertRotation> gone) {
        return new CertRotations(all.stream().filter(gone.negate()).toList());
    }

    /** Without old journals, and without the keys that no rollback can use any more. */
    public CertRotations tidied(Instant now) {
        return new CertRotations(all.stream()
                .filter(each -> !each.finished() || each.updated().plus(KEPT).isAfter(now))
                .map(each -> each.finished()
                                && each.succession() != null
                                && each.rollbackUntil().filter(now::isBefore).isEmpty()
                        ? each.edit(
                                each.updated(),
                                edit -> edit.succession = each.cas().withoutSecrets())
                        : each)
                .toList());
    }

    private static boolean shares(CertRotation other, List<Site> sites) {
        return !Collections.disjoint(
                other.sites().stream().map(site -> site.machine().id()).collect(toSet()),
                sites.stream().map(site -> site.machine().id()).toList());
    }
}
