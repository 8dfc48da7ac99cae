package dev.keyturn.token.holder;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Holders that belong together in a picture: those of some like nodes, or those in one place that is no node.
 *
 * @param nodes empty unless the area is {@link Area#NODES}
 */
public record HolderGroup(Area area, List<String> nodes, List<Line> lines) {
    /** Where holders are. */
    public enum Area {
        NODES,
        CONSUL,
        STORES,
        WORKSTATION,
        PEOPLE
    }

    /** The same place on each of a group's nodes. The argument has {@code {node}} where it differs only by a node's name. */
    public record Line(String argument, List<Holder> holders) {
        public Holder first() {
            return holders.get(0);
        }
    }

    private record Likeness(Holder.Kind kind, String argument, String state) {}

    /**
     * Folds the nodes together that have the same holders in the same states. The smallest groups of nodes come first, since what differs matters most.
     *
     * @param apart the nodes that each get a group of their own
     */
    public static List<HolderGroup> fold(
            Collection<Holder> holders, Function<Holder, String> state, Set<String> apart) {
        Map<String, Map<Likeness, List<Holder>>> byNode = new TreeMap<>();
        Map<Area, List<Line>> elsewhere = new EnumMap<>(Area.class);
        for (Holder holder :
                holders.stream().sorted(Comparator.comparing(Holder::kind)).toList()) {
            if (holder.nodes().isEmpty()) {
                elsewhere
                        .computeIfAbsent(areaOf(holder), any -> new ArrayList<>())
                        .add(new Line(holder.argument(), List.of(holder)));
            } else {
                String node = holder.where();
                String argument = holder instanceof ProcessHolder
                        ? ""
                        : holder.argument()
                                .replaceAll("(?<!\\p{Alnum})" + Pattern.quote(node) + "(?!\\p{Alnum})", "{node}");
                byNode.computeIfAbsent(node, any -> new LinkedHashMap<>())
                        .computeIfAbsent(
                                new Likeness(holder.kind(), argument, state.apply(holder)), any -> new ArrayList<>())
                        .add(holder);
            }
        }
        Map<Object, List<String>> alike = new LinkedHashMap<>();
        byNode.forEach((node, own) -> alike.computeIfAbsent(
                        apart.contains(node) ? node : own.keySet(), any -> new ArrayList<>())
                .add(node));
        return Stream.concat(
                        alike.values().stream()
                                .sorted(Comparator.comparing(List::size))
                                .map(nodes -> ofNodes(nodes, byNode)),
                        elsewhere.entrySet().stream()
                                .map(each -> new HolderGroup(each.getKey(), List.of(), each.getValue())))
                .toList();
    }

    private static HolderGroup ofNodes(List<String> nodes, Map<String, Map<Likeness, List<Holder>>> byNode) {
        Map<Likeness, List<Holder>> merged = new LinkedHashMap<>();
        nodes.forEach(node -> requireNonNull(byNode.get(node))
                .forEach((likeness, own) -> merged.computeIfAbsent(likeness, any -> new ArrayList<>())
                        .addAll(own)));
        List<Line> lines = new ArrayList<>();
        merged.forEach((likeness, all) -> lines.add(new Line(
                all.stream().map(Holder::argument).distinct().count() == 1
                        ? all.get(0).argument()
                        : likeness.argument,
                all)));
        return new HolderGroup(Area.NODES, nodes, lines);
    }

    private static Area areaOf(Holder holder) {
        return switch (holder.kind()) {
            case KV, QUERY, CONFIG -> Area.CONSUL;
            case STORE -> Area.STORES;
            case MANUAL -> Area.PEOPLE;
            case FILE, RUN, KEYTURN, AGENT, SERVICES, RESTART, PROCESS -> Area.WORKSTATION;
        };
    }
}
