package dev.keyturn.token.trial;

import dev.keyturn.base.Durations;
import dev.keyturn.base.NotChecked;
import dev.keyturn.consul.agent.LoggedRefusal;
import dev.keyturn.token.journal.Damage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Requests that are refused for some other token. A log line names no token, so all that tells them from those of a
 * missed holder is their path, their sender and how often they come.
 */
final class UnrelatedRefusals {
    /** A sender with this many paths that it did not repeat is taken to use a new one each time. */
    private static final int WANDERING_PATHS = 3;

    private final Duration window;
    private final Set<String> accepted;
    private final Map<String, Rate> rates = new HashMap<>();
    private final Map<String, List<LogWatch.Heard>> bySender = new TreeMap<>();
    private final Map<String, NotChecked> hidden = new TreeMap<>();
    private final List<Damage> rises = new ArrayList<>();

    /** How many came within the last window, and the most that did while the token still worked. */
    private final class Rate {
        private final Deque<Long> times = new ArrayDeque<>();
        private int usual;

        int add(long nanoTime) {
            times.addLast(nanoTime);
            while (nanoTime - times.getFirst() > window.toNanos()) {
                times.removeFirst();
            }
            return times.size();
        }
    }

    /** The accepted keys are those that the administrator has declared unrelated. */
    UnrelatedRefusals(Duration window, Set<String> accepted) {
        this.window = window;
        this.accepted = accepted;
    }

    /** A request that reports a check's status is told apart by that check. */
    static boolean concerns(LogWatch.Heard heard) {
        return heard.refusal().kind() == LoggedRefusal.Kind.REQUEST
                && heard.refusal().part().isEmpty();
    }

    /** Takes one that came while the outgoing token still worked. */
    void learn(LogWatch.Heard heard) {
        bySender.computeIfAbsent(heard.senderKey(), key -> new ArrayList<>()).add(heard);
        for (String key : List.of(heard.key(), heard.senderKey())) {
            Rate rate = rates.computeIfAbsent(key, any -> new Rate());
            rate.usual = Math.max(rate.usual, rate.add(heard.nanoTime()));
        }
    }

    /** Returns the senders behind whose ever new paths any missed holder at the same address would be hidden. */
    List<Damage> wandering() {
        List<Damage> found = new ArrayList<>();
        bySender.forEach((sender, all) -> {
            Collection<Long> counts = all.stream()
                    .collect(Collectors.groupingBy(LogWatch.Heard::key, Collectors.counting()))
                    .values();
            int once = Collections.frequency(counts, 1L);
            if (once >= WANDERING_PATHS && once * 2 > counts.size() && !accepted.contains(sender)) {
                LogWatch.Heard first = all.get(0);
                found.add(new Damage(
                        sender,
                        first.node() + " refuses a client at " + first.refusal().sender() + " on ever new paths"));
            }
        });
        return found;
    }

    /** Takes one that came after the removal, and returns whether its like was there before or has been accepted. */
    boolean explains(LogWatch.Heard heard) {
        String key = accepted.contains(heard.senderKey()) ? heard.senderKey() : heard.key();
        Rate rate = rates.get(key);
        if (rate == null && !accepted.contains(key)) {
            return false;
        }
        hidden.putIfAbsent(
                heard.senderKey(),
                new NotChecked(
                        heard.node(),
                        "a client at " + heard.refusal().sender()
                                + " is refused there for another token, and a missed holder that sends the same requests could not be told from it"));
        String rise = "more " + key;
        int count = rate == null ? 0 : rate.add(heard.nanoTime());
        if (rate != null && count > rate.usual + rate.usual / 3 + 2 && !accepted.contains(rise) && rises.isEmpty()) {
            rises.add(new Damage(
                    rise,
                    heard.node() + " logged more often than before, " + count + " times against " + rate.usual + " in "
                            + Durations.format(window) + ": " + heard.refusal().words()));
        }
        return true;
    }

    List<Damage> rises() {
        return rises;
    }

    /** Returns what the refusals that were passed over may have hidden. */
    Collection<NotChecked> hidden() {
        return hidden.values();
    }
}
