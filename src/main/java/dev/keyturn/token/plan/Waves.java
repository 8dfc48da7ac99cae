package dev.keyturn.token.plan;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.token.holder.Holder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Deals a batch's rotations into waves. What matters least goes first, alone, as the canary. */
final class Waves {
    private Waves() {}

    static List<List<RotationPlan>> deal(List<RotationPlan> plans, List<Node> nodes, int size) {
        Set<NodeId> servers = nodes.stream()
                .filter(node -> node.member().server())
                .map(Node::id)
                .collect(toSet());
        List<RotationPlan> ordered = plans.stream()
                .sorted(Comparator.comparing((RotationPlan plan) -> plan.terms().initialManagement())
                        .thenComparing(plan -> plan.old().token().isManagement()
                                || plan.terms().holders().contains(Holder.KEYTURN))
                        .thenComparing(
                                plan -> plan.deliveries().stream().anyMatch(each -> servers.contains(each.node())))
                        .thenComparing(plan -> plan.deliveries().size()))
                .toList();
        List<List<RotationPlan>> waves = new ArrayList<>();
        ordered.stream().limit(1).forEach(canary -> waves.add(List.of(canary)));
        Collection<List<RotationPlan>> groups = ordered.stream()
                .skip(1)
                .collect(Collectors.groupingBy(
                        plan -> plan.terms().removal(plan.old().token()), LinkedHashMap::new, Collectors.toList()))
                .values();
        for (List<RotationPlan> alike : groups) {
            int step = Math.min(size, alike.size());
            for (int start = 0; start < alike.size(); start += step) {
                waves.add(alike.subList(start, Math.min(alike.size(), start + step)));
            }
        }
        return waves;
    }
}
