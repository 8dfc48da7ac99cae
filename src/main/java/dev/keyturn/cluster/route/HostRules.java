package dev.keyturn.cluster.route;

import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.store.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** This section of the preferences holds each cluster's rules of host access, oldest first. */
public record HostRules(Map<String, List<HostRule>> clusters) {
    public static final Section<HostRules> SECTION = new Section<>("hosts", HostRules.class, new HostRules(Map.of()));

    public List<HostRule> of(String cluster) {
        return clusters.getOrDefault(cluster, List.of());
    }

    /** The new rule takes the place of one for the same nodes. */
    public HostRules with(String cluster, HostRule rule) {
        List<HostRule> others = without(cluster, rule.nodes()).of(cluster);
        return replacing(
                cluster, Stream.concat(others.stream(), Stream.of(rule)).toList());
    }

    public HostRules without(String cluster, List<NodePattern> nodes) {
        List<HostRule> rest = new ArrayList<>(of(cluster));
        rest.removeIf(rule -> Set.copyOf(rule.nodes()).equals(Set.copyOf(nodes)));
        return replacing(cluster, rest);
    }

    public HostRules replacing(String cluster, List<HostRule> rules) {
        Map<String, List<HostRule>> all = new TreeMap<>(clusters);
        all.compute(cluster, (name, before) -> rules.isEmpty() ? null : List.copyOf(rules));
        return new HostRules(all);
    }
}
