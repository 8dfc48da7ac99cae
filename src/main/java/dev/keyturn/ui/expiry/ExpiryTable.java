package dev.keyturn.ui.expiry;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.ItemTexts;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.control.Label;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import javafx.scene.input.KeyCode;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows the timeline's items as a table, for the keyboard and the screen reader. Its owner sorts the rows, off the FX thread. */
final class ExpiryTable extends TableView<InventoryItem> {
    ExpiryTable(Supplier<Instant> clock, Supplier<Instant> marker, Consumer<InventoryItem> open) {
        setId("expiry-table");
        setAccessibleText(Texts.get("view.expiry"));
        setFixedCellSize(34);
        setColumnResizePolicy(CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        Views.cells(
                column("expiry.name", 200, 120),
                Comparator.comparing(InventoryItem::name, String.CASE_INSENSITIVE_ORDER),
                (cell, item) -> {
                    cell.setText(ItemTexts.name(item));
                    cell.setGraphic(new FontIcon(ItemTexts.icon(item)));
                    cell.setGraphicTextGap(6);
                    cell.setAccessibleText(ItemTexts.summary(item, clock.get()));
                });
        Views.column(
                column("expiry.where", 140, 80),
                Comparator.comparing(item -> item.sightings().isEmpty()
                        ? ""
                        : item.sightings().get(0).owner()),
                ItemTexts::where);
        Views.column(column("item.until", 190, 190), InventoryItem.SOONEST_FIRST, item -> PlainText.time(item.end()));
        Views.column(
                column("expiry.left", 110, 110),
                InventoryItem.SOONEST_FIRST,
                item -> ItemTexts.left(item.end(), clock.get()));
        Views.column(
                column("expiry.then", 90, 90),
                InventoryItem.SOONEST_FIRST,
                item -> Texts.get(
                        item.stopsBy(marker.get())
                                ? "expiry.stopped"
                                : item.end().isAfter(marker.get()) ? "expiry.works" : "expiry.renewed"));
        Views.cells(
                column("expiry.status", 150, 150),
                Comparator.comparing((InventoryItem item) -> item.findings().isEmpty())
                        .thenComparing(
                                item -> item.worst().map(Finding::severity).orElse(Finding.Severity.INFO),
                                Comparator.reverseOrder()),
                (cell, item) -> {
                    Label badge = ItemTexts.badge(item);
                    cell.setGraphic(badge);
                    cell.setAccessibleText(badge.getText());
                });
        Runnable openSelected =
                () -> Optional.ofNullable(getSelectionModel().getSelectedItem()).ifPresent(open);
        setRowFactory(table -> {
            TableRow<InventoryItem> row = new TableRow<>();
            row.setOnMouseClicked(click -> {
                if (click.getClickCount() == 2 && !row.isEmpty()) {
                    openSelected.run();
                }
            });
            return row;
        });
        setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.ENTER) {
                openSelected.run();
            }
        });
    }

    /** Returns the order as the column headers ask. */
    @SuppressWarnings("unchecked") // Every column's value is its row.
    Comparator<InventoryItem> order() {
        return getSortOrder().stream()
                .map(column -> {
                    Comparator<InventoryItem> own = (Comparator<InventoryItem>) column.getComparator();
                    return column.getSortType() == TableColumn.SortType.ASCENDING ? own : own.reversed();
                })
                .reduce(Comparator::thenComparing)
                .orElse(InventoryItem.SOONEST_FIRST);
    }

    private TableColumn<InventoryItem, InventoryItem> column(String key, double width, double least) {
        TableColumn<InventoryItem, InventoryItem> column = new TableColumn<>(Texts.get(key));
        column.setPrefWidth(width);
        column.setMinWidth(least);
        getColumns().add(column);
        return column;
    }
}
