package dev.keyturn.cert.inventory.view;

import dev.keyturn.cert.inventory.InventoryItem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows of a timeline: a heading for each group and its items under it. The group with the soonest end comes first. */
public record Timeline(List<Row> rows) {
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
     * @param count how many bars a heading has
     */
    public record Row(String group, @Nullable InventoryItem item, int count) {}

    /** The items must be in their order already. */
    public static Timeline of(List<InventoryItem> items, Grouping grouping) {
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
            own.forEach(item -> rows.add(new Row(group, item, 0)));
        });
        return new Timeline(rows);
    }

    private static void add(Map<String, List<InventoryItem>> groups, String group, InventoryItem item) {
        List<InventoryItem> own = groups.computeIfAbsent(group, key -> new ArrayList<>());
        if (own.isEmpty() || !own.get(own.size() - 1).id().equals(item.id())) {
            own.add(item);
        }
    }
}
