package dev.keyturn.rotation;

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
        boolean finished) {
    /**
     * What was left as it is.
     *
     * @param node the dead one that is the reason, if that is the reason
     * @param accessor null where the node's token is not known
     */
    public record Skipped(@Nullable String node, @Nullable String accessor, String title, String reason) {}

    static Set<String> deadAmong(List<Skipped> skipped) {
        return skipped.stream()
                .flatMap(each -> Stream.ofNullable(each.node))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    Batch skipping(Skipped more) {
        return new Batch(
                id,
                cluster,
                started,
                waves,
                Stream.concat(skipped.stream(), Stream.of(more)).distinct().toList(),
                skipLimit,
                reverse,
                finished);
    }

    Batch going(boolean back, boolean over, int limit) {
        return new Batch(id, cluster, started, waves, skipped, limit, back, over);
    }
}
