package dev.keyturn.ui.common;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.css.Styleable;
import javafx.fxml.FXMLLoader;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.Labeled;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextInputControl;
import javafx.scene.control.TitledPane;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.ToggleGroup;
import javafx.scene.image.Image;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.javafx.FontIcon;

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

    /** Adds the style classes, and returns the node. */
    public static <T extends Styleable> T styled(T node, String... styles) {
        node.getStyleClass().addAll(styles);
        return node;
    }

    public static <T extends Node> T withId(String id, T node) {
        node.setId(id);
        return node;
    }

    /** Gives the node the name by which a screen reader calls it, and returns it. */
    public static <T extends Node> T spoken(String name, T node) {
        node.setAccessibleText(name);
        return node;
    }

    /** Gives a field that has no label a prompt which is also its name, and returns it. */
    public static <T extends TextInputControl> T prompted(String key, T field) {
        field.setPromptText(Texts.get(key));
        return spoken(field.getPromptText(), field);
    }

    public static <T extends Labeled> T withIcon(Ikon icon, T control) {
        control.setGraphic(new FontIcon(icon));
        return control;
    }

    /** Adds the nodes at the pane's end, and returns the pane. */
    public static <T extends Pane> T append(T pane, Node... nodes) {
        pane.getChildren().addAll(nodes);
        return pane;
    }

    public static Label label(String text, String... styles) {
        return styled(new Label(text), styles);
    }

    /** Makes the label the name of a row, with a muted icon at that distance before it. */
    public static Label entry(Ikon icon, double gap, Label label) {
        label.setGraphicTextGap(gap);
        return styled(withIcon(icon, label), "entry");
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
        return panelHeader(label(title, "panel-title"), actions);
    }

    public static HBox panelHeader(Label title, Node... actions) {
        return styled(append(new HBox(growing(title)), actions), "panel-header");
    }

    public static Button button(String text, Runnable action, String... styles) {
        Button button = styled(new Button(text), styles);
        button.setMnemonicParsing(false);
        button.setOnAction(event -> action.run());
        return unshrinkable(button);
    }

    /** Returns a pane in which the content scrolls up and down only. */
    public static ScrollPane scrolling(Node content) {
        ScrollPane pane = new ScrollPane(content);
        pane.setFitToWidth(true);
        return pane;
    }

    /** Returns such a pane that takes the focus, so that the keyboard can scroll it. */
    public static ScrollPane reading(Node content) {
        ScrollPane pane = scrolling(content);
        pane.setFocusTraversable(true);
        return pane;
    }

    /** Returns content that is folded away under a line of text. */
    public static TitledPane disclosure(String text, Node content) {
        TitledPane pane = styled(new TitledPane(text, content), "disclosure");
        pane.setAnimated(false);
        pane.setExpanded(false);
        return pane;
    }

    public static ProgressIndicator spinner() {
        return spoken(Texts.get("working"), styled(new ProgressIndicator(), "spinner"));
    }

    public static ProgressBar progressBar(String nameKey) {
        return spoken(Texts.get(nameKey), growing(styled(new ProgressBar(), Styles.SMALL)));
    }

    /** Fills the box with the choices, selects the first, and returns the box. */
    public static <T> ComboBox<T> choices(ComboBox<T> box, List<T> choices, Function<T, String> words) {
        box.setConverter(Texts.converter(words));
        box.getItems().setAll(choices);
        box.setValue(choices.get(0));
        return box;
    }

    /** The constants' words are under the prefix. */
    public static <E extends Enum<E>> ComboBox<E> choices(ComboBox<E> box, String prefix, List<E> choices) {
        return choices(box, choices, each -> Texts.of(prefix, each));
    }

    /** Returns lines of text that scroll once there are more than a few. */
    public static Region lines(List<String> lines) {
        Label text = paragraph(String.join("\n", lines));
        if (lines.size() <= 3 && text.getText().length() <= 400) {
            return text;
        }
        ScrollPane scrolling = reading(text);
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

    /** Returns a list that is drawn by {@link #rows}, and whose accessible name is under the key. */
    public static <T> ListView<T> list(String nameKey, Function<T, Region> row, String... styles) {
        ListView<T> list = spoken(Texts.get(nameKey), styled(new ListView<T>(), "rows"));
        rows(list, row);
        return styled(list, styles);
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
}
