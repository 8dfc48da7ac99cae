package dev.keyturn.cert.inventory.view;

import static java.util.Objects.requireNonNull;

import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.InventoryItem;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of a timeline: a heading for each group and its items under it. The group with the soonest end comes first. */
public record Timeline(List<Row> rows) {
    private static final int FOLDED_FROM = 4;

    /** An item under each of its groups. */
    public enum Grouping {
        CLUSTER,
        NODE,
        ISSUER
    }

    /**
     * A heading, or a bar.
     *
     * @param group empty for what belongs to no cluster, or has no issuer
     * @param item null for a heading
     * @param count how many items a heading has, or a bar stands for; 0 for a bar that is one item
     */
    public record Row(String group, @Nullable InventoryItem item, int count) {
        public boolean isFolded() {
            return item != null && count > 0;
        }

        /** Returns what the items that fold into one bar have in common. */
        public Object likeness() {
            return List.of(group, likenessOf(requireNonNull(item)));
        }
    }

    /**
     * Like certificates of nodes become one bar, which ends with the first of them. The items must be in their order already.
     *
     * @param unfolded the likenesses of the bars that are to be shown one by one
     */
    public static Timeline of(List<InventoryItem> items, Grouping grouping, Set<Object> unfolded) {
        Map<String, List<InventoryItem>> groups = new LinkedHashMap<>();
        for (InventoryItem item : items) {
            if (grouping == Grouping.ISSUER) {
                add(groups, item.issuerName(), item);
            } else {
                item.sightings()
                        .forEach(each ->
                                add(groups, grouping == Grouping.CLUSTER ? each.cluster() : each.owner(), item));
            }
        }
        List<Row> rows = new ArrayList<>(items.size() + groups.size());
        groups.forEach((group, own) -> {
            rows.add(new Row(group, null, own.size()));
            Map<Object, List<InventoryItem>> alike = new LinkedHashMap<>();
            own.forEach(item -> alike.computeIfAbsent(likenessOf(item), any -> new ArrayList<>(1))
                    .add(item));
            for (List<InventoryItem> same : alike.values()) {
                Row folded = new Row(group, same.get(0), same.size());
                if (same.size() >= FOLDED_FROM && !unfolded.contains(folded.likeness())) {
                    rows.add(folded);
                } else {
                    same.forEach(item -> rows.add(new Row(group, item, 0)));
                }
            }
        });
        return new Timeline(rows);
    }

    /** Certificates of nodes are alike if they have one issuer, one state, and end on one day. */
    private static Object likenessOf(InventoryItem item) {
        boolean ofNode = item.kind().isCertificate()
                && item.kind() != InventoryItem.Kind.AUTHORITY
                && item.sightings().stream().anyMatch(each -> !each.node().isEmpty());
        return ofNode
                ? List.of(
                        item.kind(),
                        item.issuerName(),
                        item.end().truncatedTo(ChronoUnit.DAYS),
                        item.findings().stream().map(Finding::code).toList())
                : item.id();
    }

    private static void add(Map<String, List<InventoryItem>> groups, String group, InventoryItem item) {
        List<InventoryItem> own = groups.computeIfAbsent(group, key -> new ArrayList<>());
        if (own.isEmpty() || !own.get(own.size() - 1).id().equals(item.id())) {
            own.add(item);
        }
    }
}
