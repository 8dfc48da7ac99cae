package dev.keyturn.token.journal;

import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Pause;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Several rotations with one plan. Each has a journal of its own, and this holds what they share.
 *
 * @param waves the rotations' IDs, the canary first
 * @param pause says why it stopped between its members' steps. A pause of a member is in that one's journal
 * @param skipLimit how many dead nodes may be passed over
 */
public record Batch(
        String id,
        String cluster,
        Instant started,
        List<List<String>> waves,
        List<Skipped> skipped,
        int skipLimit,
        boolean reverse,
        boolean finished,
        @Nullable Pause pause)
        implements Journal<Batch> {
    /**
     * What was left as it is.
     *
     * @param node the dead one that is the reason, if that is the reason
     * @param accessor null where the node's token is not known
     */
    public record Skipped(@Nullable String node, @Nullable String accessor, String title, String reason) {}

    public static Set<String> deadAmong(List<Skipped> skipped) {
        return skipped.stream()
                .flatMap(each -> Stream.ofNullable(each.node))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public Batch skipping(Skipped more) {
        return new Batch(
                id,
                cluster,
                started,
                waves,
                Stream.concat(skipped.stream(), Stream.of(more)).distinct().toList(),
                skipLimit,
                reverse,
                finished,
                pause);
    }

    public Batch withSkipLimit(int limit) {
        return new Batch(id, cluster, started, waves, skipped, limit, reverse, finished, pause);
    }

    @Override
    public Batch at(Position position, Instant now) {
        return new Batch(
                id,
                cluster,
                started,
                waves,
                skipped,
                skipLimit,
                position.reverse(),
                position.finished(),
                position.pause());
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public String title() {
        return "Batch of " + PlainText.count(size(), "token");
    }

    public int size() {
        return waves.stream().mapToInt(List::size).sum();
    }

    /** Adds the keys that a batch and its plan have in common. */
    public static void describe(
            Json json, Stream<Delivery> deliveries, List<Skipped> skipped, List<Json> rotations, Purpose purpose) {
        json.put("kind", purpose == Purpose.ROTATION ? "batch" : purpose.kind)
                .put("oldAccessor", null)
                .put("newAccessor", null)
                .put("holders", deliveries.map(Delivery::json).toList())
                .put(
                        "skipped",
                        skipped.stream()
                                .map(each -> new Json()
                                        .put("node", each.node)
                                        .put("accessor", each.accessor)
                                        .put("description", each.title)
                                        .put("reason", each.reason))
                                .toList())
                .put("rotations", rotations);
    }
}
