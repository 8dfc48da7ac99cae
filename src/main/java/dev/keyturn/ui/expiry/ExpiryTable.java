package dev.keyturn.ui.expiry;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.ui.common.RowTable;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.inventory.ItemTexts;
import java.time.Instant;
import java.util.Comparator;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.control.TableRow;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows the timeline's items as a table, for the keyboard and the screen reader. Its owner sorts the rows, off the FX thread. */
final class ExpiryTable extends RowTable<InventoryItem> {
    ExpiryTable(Supplier<Instant> clock, Supplier<Instant> marker, Consumer<InventoryItem> open) {
        super("expiry-table", "view.expiry");
        setFixedCellSize(34);
        Comparator<InventoryItem> byName = Comparator.comparing(InventoryItem::name, String.CASE_INSENSITIVE_ORDER);
        Comparator<InventoryItem> byOwner = Comparator.comparing(item ->
                item.sightings().isEmpty() ? "" : item.sightings().get(0).owner());
        Comparator<InventoryItem> byEnd = InventoryItem.SOONEST_FIRST;
        Comparator<InventoryItem> worstFirst = Comparator.comparing(
                        (InventoryItem item) -> item.findings().isEmpty())
                .thenComparing(
                        item -> item.worst().map(Finding::severity).orElse(Finding.Severity.INFO),
                        Comparator.reverseOrder());
        column("expiry.name", 120, 200).cells(byName, (cell, item) -> {
            cell.setText(ItemTexts.name(item));
            cell.setGraphic(new FontIcon(ItemTexts.icon(item)));
            cell.setGraphicTextGap(6);
            cell.setAccessibleText(ItemTexts.summary(item, clock.get()));
        });
        column("expiry.where", 80, 140).text(byOwner, ItemTexts::where);
        column("item.until", 190, 190).text(byEnd, item -> PlainText.time(item.end()));
        column("expiry.left", 110, 110).text(byEnd, item -> ItemTexts.left(item.end(), clock.get()));
        column("expiry.then", 90, 90).text(byEnd, item -> fate(item, marker.get()));
        column("expiry.status", 150, 150).badge(worstFirst, ItemTexts::badge);
        setRowFactory(table -> {
            TableRow<InventoryItem> row = new TableRow<>();
            row.setOnMouseClicked(click -> {
                if (click.getClickCount() == 2 && !row.isEmpty()) {
                    open.accept(row.getItem());
                }
            });
            return row;
        });
        onEnter(open);
    }

    private static String fate(InventoryItem item, Instant marker) {
        String otherwise = item.end().isAfter(marker) ? "expiry.works" : "expiry.renewed";
        return Texts.get(item.stopsBy(marker) ? "expiry.stopped" : otherwise);
    }
}
