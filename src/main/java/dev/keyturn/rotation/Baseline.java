package dev.keyturn.rotation;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the trial does not hold against the deletion.
 *
 * @param excused what was broken while the outgoing token still worked
 * @param blamed what stopped the last trial, which the administrator may declare unrelated
 */
public record Baseline(Set<String> excused, Set<String> blamed) {
    /** A sender that is accepted a second time, on another path, is accepted on all. */
    Baseline excusingBlamed() {
        Set<String> known = senders(excused).collect(toSet());
        return new Baseline(
                Stream.of(excused.stream(), blamed.stream(), senders(blamed).filter(known::contains))
                        .flatMap(keys -> keys)
                        .collect(toSet()),
                Set.of());
    }

    /** A refused request stays blamed until it is explained or accepted, since its client may have stopped. */
    Baseline blaming(List<Damage> damage) {
        return new Baseline(
                excused,
                Stream.concat(
                                blamed.stream()
                                        .filter(key -> Damage.senderKeyOf(key).isPresent()),
                                damage.stream().flatMap(each -> each.keys().stream()))
                        .collect(toSet()));
    }

    /** Takes the damage to be that of a holder which is now served. */
    Baseline explained() {
        return new Baseline(excused, Set.of());
    }

    private static Stream<String> senders(Set<String> keys) {
        return keys.stream().flatMap(key -> Damage.senderKeyOf(key).stream());
    }
}
