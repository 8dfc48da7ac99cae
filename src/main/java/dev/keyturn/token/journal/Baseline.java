package dev.keyturn.token.journal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the trial does not hold against the deletion.
 *
 * @param excused what was broken while the outgoing token still worked
 * @param blamed what stopped the last trial, which the administrator may declare unrelated
 * @param unexplained the refused requests of all its trials for which no holder was added, and that were not accepted
 */
public record Baseline(Set<String> excused, Set<String> blamed, Set<String> unexplained) {
    /** A baseline from format 1 has nothing unexplained. */
    public Baseline {
        unexplained = requireNonNullElse(unexplained, Set.of());
    }

    /** A sender that is accepted a second time, on another path, is accepted on all. */
    public Baseline excusingBlamed() {
        Set<String> known = senders(excused).collect(toSet());
        return new Baseline(
                Stream.of(excused.stream(), blamed.stream(), senders(blamed).filter(known::contains))
                        .flatMap(keys -> keys)
                        .collect(toSet()),
                Set.of(),
                unexplained.stream().filter(key -> !blamed.contains(key)).collect(toSet()));
    }

    /** A refused request stays unexplained through later pauses, since its client may have stopped. */
    public Baseline blaming(List<Damage> damage) {
        Set<String> keys = damage.stream().flatMap(each -> each.keys().stream()).collect(toSet());
        return new Baseline(
                excused,
                keys,
                Stream.concat(
                                unexplained.stream(),
                                keys.stream()
                                        .filter(key -> Damage.senderKeyOf(key).isPresent()))
                        .collect(toSet()));
    }

    /** Takes the damage to be that of a holder which is now served. */
    public Baseline explained() {
        return new Baseline(excused, Set.of(), Set.of());
    }

    private static Stream<String> senders(Set<String> keys) {
        return keys.stream().flatMap(key -> Damage.senderKeyOf(key).stream());
    }
}
