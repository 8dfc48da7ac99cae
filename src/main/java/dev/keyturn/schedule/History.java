package dev.keyturn.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.activity.Activity;
import dev.keyturn.activity.Evidence;
import dev.keyturn.procedure.Event;
import dev.keyturn.schedule.saved.Schedule.Tracked;
import dev.keyturn.store.Sections;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Purpose;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the evidence says about one cluster's secrets: which replaced which, and who was given each. It needs no answer from the cluster. */
public final class History {
    private final List<Evidence> procedures;
    private final Map<String, List<Evidence>> byOld = new HashMap<>();
    private final Map<String, Evidence> byNew = new HashMap<>();
    private final Instant now;

    public History(Sections sections, String cluster, Instant now) {
        this.now = now;
        this.procedures = Evidence.all(sections).stream()
                .filter(each -> each.forward() != null && cluster.equals(each.cluster()))
                .toList();
        for (Evidence each : procedures) {
            Evidence.Outcome outcome = requireNonNull(each.forward());
            if (outcome.kind().equals(Purpose.ROTATION.kind)
                    && outcome.oldAccessor() != null
                    && outcome.newAccessor() != null) {
                byOld.computeIfAbsent(outcome.oldAccessor(), any -> new ArrayList<>())
                        .add(each);
                byNew.put(outcome.newAccessor(), each);
            }
        }
    }

    /** Returns the token that stands in this one's place now, through any rotations, revocations and rollbacks. */
    public Tracked follow(Tracked token) {
        Tracked present = token;
        Evidence made = byNew.get(token.id());
        if (made != null && made.back() != null && made.back().finished()) {
            present = new Tracked(
                    requireNonNull(requireNonNull(made.forward()).oldAccessor()), token.title(), Instant.EPOCH);
        }
        for (Optional<Evidence.Outcome> next = replacementOf(present.id());
                next.isPresent();
                next = replacementOf(present.id())) {
            present = new Tracked(
                    requireNonNull(next.get().newAccessor()),
                    next.get().title(),
                    next.get().started());
        }
        return present;
    }

    /** Keyturn's own record counts where it is later, or a server whose clock is behind would have its tokens rotated at every pass. */
    public Instant birthOf(ListedToken token) {
        Instant told = token.created().orElse(Instant.EPOCH);
        return Optional.ofNullable(byNew.get(token.accessor()))
                .map(Evidence::started)
                .filter(own -> own.isAfter(told) && !own.isAfter(now))
                .orElse(told);
    }

    Optional<Instant> endOfRotationTo(String accessor) {
        return Optional.ofNullable(byNew.get(accessor))
                .filter(each -> each.inForce().isPresent())
                .flatMap(each -> each.entries().stream()
                        .filter(entry -> entry.action().equals(Event.DONE.action))
                        .findFirst())
                .map(Activity.Entry::time)
                .filter(time -> !time.isAfter(now));
    }
    /** Returns the holders that were given this token when it was made. */
    Set<String> holdersGiven(String accessor) {
        return Stream.ofNullable(byNew.get(accessor))
                .flatMap(each -> requireNonNull(each.forward()).proofs().stream())
                .map(Evidence.Proof::holder)
                .collect(toSet());
    }

    /** Returns the last rotation of that token, if it was turned back or given up after that time. */
    Optional<Evidence> undone(String accessor, Instant since) {
        return lastIfUndone(byOld.getOrDefault(accessor, List.of()), since);
    }

    /** Does the same for the last procedure of one of these kinds. */
    Optional<Evidence> undone(Set<String> kinds, Instant since) {
        return lastIfUndone(ofKinds(kinds).toList(), since);
    }

    /** Returns when the last procedure of that kind began, among those that stand and that pass the test. */
    public Optional<Instant> lastDone(String kind, Predicate<Evidence> counts) {
        return ofKinds(Set.of(kind))
                .filter(each -> each.inForce().isPresent() && counts.test(each))
                .map(Evidence::started)
                .filter(time -> !time.isAfter(now))
                .max(Comparator.naturalOrder());
    }

    private Stream<Evidence> ofKinds(Set<String> kinds) {
        return procedures.stream()
                .filter(each -> kinds.contains(requireNonNull(each.forward()).kind()));
    }

    private Optional<Evidence.Outcome> replacementOf(String accessor) {
        return byOld.getOrDefault(accessor, List.of()).stream()
                .flatMap(each -> each.inForce().stream())
                .findFirst();
    }

    private static Optional<Evidence> lastIfUndone(List<Evidence> some, Instant since) {
        return some.stream()
                .reduce((earlier, later) -> later)
                .filter(last -> last.inForce().isEmpty() && last.updated().isAfter(since));
    }
}
