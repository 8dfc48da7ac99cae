package dev.keyturn.ui.authorities;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.ui.common.RowTable;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.inventory.ItemTexts;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.scene.text.Text;

/** Shows for each node what it serves, what it dials out with, which roots it trusts, and who cannot verify it. */
final class TrustTable extends RowTable<NodeTrust> {
    private Map<String, InventoryItem> byId = Map.of();

    TrustTable() {
        super("trust", "authorities.trust");
        add("trust.node", 150, node -> Stream.of(node.fullName(), refusals(node)));
        add("trust.serves", 230, this::served);
        add(
                "trust.dials",
                200,
                node -> Stream.of(node.dials() == null ? Texts.get("trust.nothing") : describe(node.dials())));
        add("trust.roots", 260, this::roots);
    }

    void show(Inventory next, String words) {
        Set<String> named =
                next.nodes().stream().flatMap(TrustTable::certificatesOf).collect(Collectors.toSet());
        byId = next.items().stream()
                .filter(item -> named.contains(item.id()))
                .collect(Collectors.toMap(InventoryItem::id, item -> item));
        String wanted = words.strip().toLowerCase(Locale.ROOT);
        Predicate<String> matches = text -> text.toLowerCase(Locale.ROOT).contains(wanted);
        Predicate<NodeTrust> shown = node -> matches.test(node.fullName())
                || node.roots().stream().map(this::nameOf).anyMatch(matches);
        getItems().setAll(next.nodes().stream().filter(shown).toList());
        sort();
    }

    private static Stream<String> certificatesOf(NodeTrust node) {
        Stream<NodeTrust.Use> uses = Stream.concat(node.serves().stream(), Stream.ofNullable(node.dials()));
        return Stream.concat(node.roots().stream(), uses.map(NodeTrust.Use::id));
    }

    private static String refusals(NodeTrust node) {
        return node.refusedBy().isEmpty() ? "" : Texts.get("trust.refused", PlainText.few(node.refusedBy()));
    }

    /** Returns one line for each certificate, with all the ports that serve it. */
    private Stream<String> served(NodeTrust node) {
        Map<String, String> ports = new LinkedHashMap<>();
        node.serves().forEach(use -> ports.merge(describe(use), use.port(), (first, next) -> first + ", " + next));
        return ports.entrySet().stream().map(each -> each.getValue() + ": " + each.getKey());
    }

    private Stream<String> roots(NodeTrust node) {
        String basis = "(" + node.basis().words() + ")";
        return node.roots().isEmpty()
                ? Stream.of(Texts.get("trust.unknown"))
                : Stream.concat(node.roots().stream().map(this::nameOf), Stream.of(basis));
    }

    private String describe(NodeTrust.Use use) {
        return use.id().isEmpty()
                ? Texts.get(use.automatic() ? "trust.automatic" : "trust.manual")
                : Texts.get(use.automatic() ? "trust.automatic.named" : "trust.manual.named", nameOf(use.id()));
    }

    private String nameOf(String id) {
        return Optional.ofNullable(byId.get(id)).map(ItemTexts::distinct).orElse(PlainText.shorten(id, 16));
    }

    private void add(String key, double width, Function<NodeTrust, Stream<String>> lines) {
        Function<NodeTrust, String> text = node -> lines.apply(node)
                .filter(line -> !line.isEmpty())
                .map(PlainText::line)
                .collect(joining("\n"));
        Column<NodeTrust> column = column(key, 10, width);
        column.cells(Comparator.comparing(text), (cell, node) -> {
            Text words = new Text(text.apply(node));
            words.wrappingWidthProperty().bind(column.widthProperty().subtract(18));
            words.getStyleClass()
                    .add(key.equals("trust.node") && !node.refusedBy().isEmpty() ? "refused" : "cell-text");
            cell.setGraphic(words);
            cell.setAccessibleText(words.getText());
        });
    }
}
