package dev.keyturn.ui.common;

import java.util.Comparator;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.geometry.Orientation;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.SplitPane;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.input.KeyCode;
import org.jspecify.annotations.Nullable;

/** A table whose columns share its width, and draw and sort the rows themselves. */
public class RowTable<T> extends TableView<T> {
    private static final double WIDEST = 5000;

    /** The width of a dragged column is remembered under the table's ID. */
    public RowTable(String id, String nameKey) {
        setId(id);
        setAccessibleText(Texts.get(nameKey));
        setColumnResizePolicy(CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
    }

    public final Column<T> column(String key, double width) {
        return column(key, width, width, width);
    }

    public final Column<T> column(String key, double least, double usual) {
        return column(key, least, usual, WIDEST);
    }

    /** Adds a column whose title is under the key. */
    public final Column<T> column(String key, double least, double usual, double most) {
        Column<T> column = new Column<>();
        column.setText(Texts.get(key));
        column.setMinWidth(least);
        column.setPrefWidth(usual);
        column.setMaxWidth(most);
        column.setCellValueFactory(data -> new ReadOnlyObjectWrapper<>(data.getValue()));
        getColumns().add(column);
        return column;
    }

    /** Returns the order that the headers ask for. The table's own comparator would wrap both rows in a property for every comparison. */
    @SuppressWarnings("unchecked") // Every column's value is its row.
    public final Optional<Comparator<T>> order() {
        return getSortOrder().stream()
                .map(column -> {
                    Comparator<T> own = (Comparator<T>) column.getComparator();
                    return column.getSortType() == TableColumn.SortType.ASCENDING ? own : own.reversed();
                })
                .reduce(Comparator::thenComparing);
    }

    /** Returns the table over the details of its selected row, with that share of the height. */
    public final SplitPane above(Node details, double share) {
        SplitPane split = Views.styled(new SplitPane(this, details), "gutter");
        split.setOrientation(Orientation.VERTICAL);
        split.setDividerPositions(share);
        SplitPane.setResizableWithParent(details, false);
        return split;
    }

    public final void onEnter(Consumer<T> action) {
        Keyboard.onKey(this, KeyCode.ENTER, getSelectionModel().selectedItemProperty(), action);
    }

    /** A column is told once how to draw a row, and how to sort. */
    public static final class Column<T> extends TableColumn<T, T> {
        /** Shows a text, and sorts by it. */
        public void text(Function<T, String> text) {
            text(Comparator.comparing(text), text);
        }

        public void text(Comparator<T> order, Function<T, String> text) {
            cells(order, (cell, row) -> cell.setText(text.apply(row)));
        }

        public void badge(Comparator<T> order, Function<T, Label> badge) {
            cells(order, (cell, row) -> {
                Label drawn = badge.apply(row);
                cell.setGraphic(drawn);
                cell.setAccessibleText(drawn.getText());
            });
        }

        public void cells(Comparator<T> order, BiConsumer<TableCell<T, T>, T> draw) {
            setComparator(order);
            setCellFactory(unused -> new TableCell<>() {
                @Override
                protected void updateItem(@Nullable T row, boolean empty) {
                    super.updateItem(row, empty);
                    setText(null);
                    setGraphic(null);
                    if (!empty && row != null) {
                        draw.accept(this, row);
                    }
                }
            });
        }
    }
}
