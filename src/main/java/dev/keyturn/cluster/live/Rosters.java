package dev.keyturn.cluster.live;

import dev.keyturn.base.Deadline;
import dev.keyturn.cluster.route.Node;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Spares a large cluster the listing of its members at every step. A list serves for a millisecond for each member, and at most
 * a second. Gossip takes longer than that to tell so many agents of a change, so a new list would know no better.
 */
final class Rosters {
    private static final int LONGEST_MILLIS = 1000;

    private final RequestCoalescer<List<Node>> requests = new RequestCoalescer<>();
    private final Map<String, Roster> latest = new ConcurrentHashMap<>();

    private record Roster(List<Node> nodes, Deadline end) {}

    List<Node> ask(String key, Supplier<List<Node>> question) {
        Roster known = latest.get(key);
        if (known != null && !known.end.hasPassed()) {
            return known.nodes;
        }
        return requests.ask(key, () -> {
            List<Node> nodes = question.get();
            latest.put(
                    key, new Roster(nodes, Deadline.after(Duration.ofMillis(Math.min(nodes.size(), LONGEST_MILLIS)))));
            return nodes;
        });
    }
}
