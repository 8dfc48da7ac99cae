package dev.keyturn.ghost;

import dev.keyturn.store.Section;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** This section of the preferences remembers each cluster's last ghost scan, for the overview. */
public record GhostCounts(Map<String, Last> clusters) {
    public static final Section<GhostCounts> SECTION =
            new Section<>("ghost-scans", GhostCounts.class, new GhostCounts(Map.of()));

    /**
     * Holds what is left of one scan.
     *
     * @param ghosts each as its node, a space and its ID
     * @param unchecked how many things it could not check
     */
    public record Last(Instant time, List<String> ghosts, int unchecked) {}

    public Optional<Last> of(String cluster) {
        return Optional.ofNullable(clusters.get(cluster));
    }

    public GhostCounts with(String cluster, Instant time, GhostReport report) {
        List<String> ghosts = report.ghosts().stream()
                .map(ghost -> ghost.node() + " " + ghost.id())
                .toList();
        return with(cluster, new Last(time, ghosts, report.unchecked().size()));
    }

    public GhostCounts without(String cluster) {
        return with(cluster, null);
    }

    GhostCounts repaired(String cluster, String node, List<String> ids) {
        Last last = clusters.get(cluster);
        if (last == null) {
            return this;
        }
        List<String> left = new ArrayList<>(last.ghosts);
        left.removeAll(ids.stream().map(id -> node + " " + id).toList());
        return with(cluster, new Last(last.time, left, last.unchecked));
    }

    private GhostCounts with(String cluster, @Nullable Last last) {
        Map<String, Last> all = new TreeMap<>(clusters);
        all.compute(cluster, (name, before) -> last);
        return new GhostCounts(all);
    }
}
