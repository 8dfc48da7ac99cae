package dev.keyturn.cert.inventory.view;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.cert.inventory.InventoryItem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Certificates under the CA that signed them on their best path.
 *
 * @param item null for an issuer whose own certificate is not in the inventory
 * @param crossSigned whether it is a CA's copy that another CA signed, beside a self-signed one
 */
public record AuthorityTree(
        String name, @Nullable InventoryItem item, boolean crossSigned, List<AuthorityTree> signed) {
    /** Every certificate appears once. Authorities come before leaves, and otherwise the items' order is kept. */
    public static List<AuthorityTree> of(List<InventoryItem> items) {
        List<InventoryItem> certificates = items.stream()
                .filter(item -> item.kind().isCertificate())
                .sorted(Comparator.comparing(item -> item.kind() != InventoryItem.Kind.AUTHORITY))
                .toList();
        Set<String> ids = certificates.stream().map(InventoryItem::id).collect(toSet());
        Set<String> rootTwins = new HashSet<>();
        Map<String, List<InventoryItem>> byIssuer = new HashMap<>();
        Map<String, List<InventoryItem>> byAbsentIssuer = new LinkedHashMap<>();
        List<InventoryItem> roots = new ArrayList<>();
        for (InventoryItem item : certificates) {
            InventoryItem.Standing standing = item.standing();
            String issuer = standing == null || standing.above().isEmpty()
                    ? ""
                    : standing.above().get(0).id();
            if (ids.contains(issuer)) {
                byIssuer.computeIfAbsent(issuer, id -> new ArrayList<>()).add(item);
            } else if (issuer.isEmpty() && item.isSelfIssued()) {
                roots.add(item);
                if (standing != null) {
                    rootTwins.add(standing.twins());
                }
            } else {
                byAbsentIssuer
                        .computeIfAbsent(item.issuerName(), name -> new ArrayList<>())
                        .add(item);
            }
        }
        Growth growth = new Growth(byIssuer, rootTwins, new HashSet<>());
        List<AuthorityTree> trees = new ArrayList<>(growth.below(roots));
        byAbsentIssuer.forEach((name, signed) -> trees.add(new AuthorityTree(name, null, false, growth.below(signed))));
        // What is left are CAs that signed only each other.
        trees.addAll(growth.below(certificates));
        return trees;
    }

    /** Keeps only the branches that lead to a match. */
    public Optional<AuthorityTree> pruned(Predicate<InventoryItem> matches) {
        List<AuthorityTree> kept =
                signed.stream().flatMap(each -> each.pruned(matches).stream()).toList();
        return kept.isEmpty() && (item == null || !matches.test(item))
                ? Optional.empty()
                : Optional.of(new AuthorityTree(name, item, crossSigned, kept));
    }

    private record Growth(Map<String, List<InventoryItem>> byIssuer, Set<String> rootTwins, Set<String> placed) {
        List<AuthorityTree> below(List<InventoryItem> items) {
            List<AuthorityTree> trees = new ArrayList<>();
            for (InventoryItem item : items) {
                if (placed.add(item.id())) {
                    boolean crossSigned = item.kind() == InventoryItem.Kind.AUTHORITY
                            && item.standing() != null
                            && !item.isSelfIssued()
                            && rootTwins.contains(item.standing().twins());
                    trees.add(new AuthorityTree(
                            item.name(), item, crossSigned, below(byIssuer.getOrDefault(item.id(), List.of()))));
                }
            }
            return trees;
        }
    }
}
