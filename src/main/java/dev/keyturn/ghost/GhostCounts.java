package dev.keyturn.ghost;

import dev.keyturn.store.Section;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The preferences' section that remembers each cluster's last ghost scan, for the overview. */
public record GhostCounts(Map<String, Last> clusters) {
    public static final Section<GhostCounts> SECTION =
            new Section<>("ghost-scans", GhostCounts.class, new GhostCounts(Map.of()));

    /**
     * One scan.
     *
     * @param ghosts each as its node, a space and its ID
     * @param unchecked how many things it could not check
     */
    public record Last(Instant time, List<String> ghosts, int unchecked) {}

    public Optional<Last> of(String cluster) {
        return Optional.ofNullable(clusters.get(cluster));
    }

    public GhostCounts with(String cluster, Instant time, GhostReport report) {
        return with(
                cluster,
                new Last(
                        time,
                        report.ghosts().stream()
                                .map(ghost -> ghost.node() + " " + ghost.id())
                                .toList(),
                        report.unchecked().size()));
    }

    public GhostCounts without(String cluster) {
        Map<String, Last> rest = new TreeMap<>(clusters);
        rest.remove(cluster);
        return new GhostCounts(rest);
    }

    GhostCounts repaired(String cluster, String node, List<String> ids) {
        return of(cluster)
                .map(last -> with(
                        cluster,
                        new Last(
                                last.time,
                                last.ghosts.stream()
                                        .filter(ghost -> ids.stream().noneMatch(id -> ghost.equals(node + " " + id)))
                                        .toList(),
                                last.unchecked)))
                .orElse(this);
    }

    private GhostCounts with(String cluster, Last last) {
        Map<String, Last> all = new TreeMap<>(clusters);
        all.put(cluster, last);
        return new GhostCounts(all);
    }
}
