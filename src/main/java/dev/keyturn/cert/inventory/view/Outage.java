package dev.keyturn.cert.inventory.view;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.Sighting;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The expiry that has stopped a cluster's nodes from accepting each other, or Keyturn from accepting them.
 *
 * @param authority the name of the root that has expired; empty if only the nodes' own certificates have
 * @param items all that has expired with it
 */
public record Outage(List<String> nodes, String authority, Instant since, Set<String> items) {
    /** Returns empty unless a port of that cluster serves a certificate that has expired, or whose root has. */
    public static Optional<Outage> of(Inventory inventory, String cluster, Instant now) {
        Predicate<Sighting> served = each -> each.cluster().equals(cluster) && each.how() == Sighting.How.SERVED;
        List<InventoryItem> expired = inventory.items().stream()
                .filter(item -> item.kind() == InventoryItem.Kind.CERTIFICATE
                        && item.end().isBefore(now)
                        && item.sightings().stream()
                                .anyMatch(served.and(each -> !each.node().isEmpty())))
                .filter(item -> item.findings().stream().noneMatch(each -> each.code() == Finding.Code.NOT_SEEN))
                .toList();
        if (expired.isEmpty()) {
            return Optional.empty();
        }
        Optional<InventoryItem.Link> root = expired.stream()
                .flatMap(item -> Stream.ofNullable(item.standing()))
                .filter(standing -> !standing.above().isEmpty())
                .map(standing -> standing.above().get(standing.above().size() - 1))
                .filter(top -> top.notAfter().isBefore(now))
                .findFirst();
        return Optional.of(new Outage(
                expired.stream()
                        .flatMap(item -> item.sightings().stream())
                        .filter(served)
                        .map(Sighting::node)
                        .filter(node -> !node.isEmpty())
                        .distinct()
                        .sorted()
                        .toList(),
                root.map(InventoryItem.Link::name).orElse(""),
                root.map(InventoryItem.Link::notAfter).orElse(expired.get(0).end()),
                Stream.concat(
                                expired.stream().map(InventoryItem::id),
                                root.stream().map(InventoryItem.Link::id))
                        .collect(toSet())));
    }
}
