package dev.keyturn.ui.common;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.PlainText;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXMLLoader;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.ToggleGroup;
import javafx.scene.image.Image;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.DirectoryChooser;
import javafx.stage.FileChooser;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;

/** Loads FXML, and makes the small nodes that every view needs. */
public final class Views {
    private Views() {}

    /** Loads the FXML file that lies beside the controller's class. */
    public static Region load(Object controller, String file) {
        return load(controller, null, file);
    }

    /** Fills a node, which is its own controller, from the FXML file beside its class. */
    public static void loadInto(Region node, String file) {
        load(node, node, file);
    }

    private static Region load(Object controller, @Nullable Region root, String file) {
        FXMLLoader loader = new FXMLLoader(requireNonNull(controller.getClass().getResource(file), file), Texts.BUNDLE);
        loader.setController(controller);
        loader.setRoot(root);
        try {
            return loader.load();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs the action whenever one of the values changes. */
    public static void onChange(Runnable action, ObservableValue<?>... values) {
        Stream.of(values).forEach(value -> value.subscribe((before, now) -> action.run()));
    }

    /** A hidden node takes no room. */
    public static void show(Node node, boolean shown) {
        node.setVisible(shown);
        node.setManaged(shown);
    }

    public static Label label(String text, String... styles) {
        Label label = new Label(text);
        label.getStyleClass().addAll(styles);
        return label;
    }

    /** Returns a label that wraps, and is never cut short. */
    public static Label paragraph(String text, String... styles) {
        Label label = label(text, styles);
        label.setWrapText(true);
        label.setMinHeight(Region.USE_PREF_SIZE);
        return label;
    }

    /** Lets the node take the spare width of its row, and returns it. */
    public static <T extends Region> T growing(T node) {
        node.setMaxWidth(Double.MAX_VALUE);
        HBox.setHgrow(node, Priority.ALWAYS);
        return node;
    }

    /** Keeps the node from being cut short when its row is narrow, and returns it. */
    public static <T extends Region> T unshrinkable(T node) {
        node.setMinWidth(Region.USE_PREF_SIZE);
        return node;
    }

    /** Returns a row whose parts are centred vertically. */
    public static HBox row(double spacing, Node... parts) {
        HBox row = new HBox(spacing, parts);
        row.setAlignment(Pos.CENTER_LEFT);
        return row;
    }

    /** Returns the heading of a panel, with the actions at its right end. */
    public static HBox panelHeader(String title, Node... actions) {
        HBox header = new HBox(growing(label(title, "panel-title")));
        header.getChildren().addAll(actions);
        header.getStyleClass().add("panel-header");
        return header;
    }

    public static Button button(String text, Runnable action, String... styles) {
        Button button = new Button(text);
        button.setMnemonicParsing(false);
        button.getStyleClass().addAll(styles);
        button.setOnAction(event -> action.run());
        return unshrinkable(button);
    }

    /** Returns a pane in which the content scrolls up and down only. */
    public static ScrollPane scrolling(Node content) {
        ScrollPane pane = new ScrollPane(content);
        pane.setFitToWidth(true);
        return pane;
    }

    /** A node inside a scroll pane joins the scene only with that pane's skin, so the styles are applied first. */
    public static void focus(Parent within, Node target) {
        within.applyCss();
        target.requestFocus();
    }

    /** Returns lines of text that scroll once there are more than a few. */
    public static Region lines(List<String> lines) {
        Label text = paragraph(String.join("\n", lines));
        if (lines.size() <= 3 && text.getText().length() <= 400) {
            return text;
        }
        ScrollPane scrolling = scrolling(text);
        scrolling.setFocusTraversable(true);
        scrolling.setMinHeight(80);
        scrolling.setPrefHeight(80);
        return scrolling;
    }

    public static VBox bullets(List<String> sentences) {
        VBox lines = new VBox(6);
        for (String sentence : sentences) {
            Label bullet = unshrinkable(label("\u2022", "muted"));
            lines.getChildren().add(new HBox(8, bullet, paragraph(PlainText.line(sentence))));
        }
        return lines;
    }

    /** Exactly one is selected at any time, and the first to begin with. */
    public static void oneOf(ToggleButton... buttons) {
        ToggleGroup group = new ToggleGroup();
        group.getToggles().addAll(buttons);
        buttons[0].setSelected(true);
        group.selectedToggleProperty().subscribe((before, chosen) -> {
            if (chosen == null) {
                before.setSelected(true);
            }
        });
    }

    /** Returns the node and everything that contains it. */
    public static Stream<Node> lineage(Node node) {
        return Stream.iterate(node, Objects::nonNull, Node::getParent);
    }

    public static Image icon() {
        return new Image(requireNonNull(Views.class.getResource("keyturn.png")).toExternalForm());
    }

    /** Fills the field with a file that the user picks. */
    public static void browse(TextField field) {
        fill(field, new FileChooser()::showOpenDialog);
    }

    /** Fills the field with a file that the user picks to be written. */
    public static void browseToSave(TextField field) {
        FileChooser chooser = new FileChooser();
        chooser.setInitialFileName(new File(field.getText()).getName());
        fill(field, chooser::showSaveDialog);
    }

    public static void browseFolder(TextField field) {
        fill(field, new DirectoryChooser()::showDialog);
    }

    private static void fill(TextField field, Function<Window, @Nullable File> chooser) {
        Optional.ofNullable(chooser.apply(field.getScene().getWindow()))
                .ifPresent(chosen -> field.setText(chosen.getPath()));
    }

    /** Draws each item as wide as the list, so that its text wraps and nothing scrolls sideways. */
    public static <T> void rows(ListView<T> list, Function<T, Region> row) {
        list.setCellFactory(view -> new ListCell<>() {
            @Override
            protected void updateItem(@Nullable T item, boolean empty) {
                super.updateItem(item, empty);
                Region content = empty || item == null ? null : row.apply(item);
                if (content != null) {
                    content.prefWidthProperty().bind(list.widthProperty().subtract(40));
                    setAccessibleText(content.getAccessibleText());
                }
                setPrefWidth(0);
                setGraphic(content);
            }
        });
    }

    /** Sets up a column that sorts by the rows themselves, and shows a text for each. */
    public static <T> void column(TableColumn<T, T> column, Comparator<T> order, Function<T, String> text) {
        cells(column, order, (cell, row) -> cell.setText(text.apply(row)));
    }

    public static <T> void cells(TableColumn<T, T> column, Comparator<T> order, BiConsumer<TableCell<T, T>, T> draw) {
        column.setCellValueFactory(data -> new ReadOnlyObjectWrapper<>(data.getValue()));
        column.setComparator(order);
        column.setCellFactory(unused -> new TableCell<>() {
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
