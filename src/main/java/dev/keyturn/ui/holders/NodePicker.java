package dev.keyturn.ui.holders;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Lets the administrator tick nodes in a list that can be searched. */
public final class NodePicker extends VBox {
    private final TextField search = new TextField();
    private final ListView<String> list = new ListView<>();
    private final Set<String> ticked = new TreeSet<>();
    private final Label count = Views.growing(Views.label("", "muted"));
    private final BooleanProperty none = new SimpleBooleanProperty(true);
    private List<String> all = List.of();

    private NodePicker(Supplier<List<String>> nodes) {
        super(10);
        search.setId("node-search");
        search.setPromptText(Texts.get("picker.search"));
        search.setAccessibleText(search.getPromptText());
        search.textProperty().subscribe((before, now) -> refill());
        list.getStyleClass().add("rows");
        list.setAccessibleText(Texts.get("view.nodes"));
        list.setPrefHeight(300);
        Views.rows(list, this::row);
        list.setOnKeyPressed(key -> {
            String node = list.getFocusModel().getFocusedItem();
            if (key.getCode() == KeyCode.SPACE && node != null) {
                tick(List.of(node), !ticked.contains(node));
            }
        });
        Label state = Views.paragraph(Texts.get("working"), "muted");
        list.setPlaceholder(state);
        getChildren()
                .addAll(
                        search,
                        list,
                        Views.row(
                                8,
                                count,
                                Views.button(
                                        Texts.get("picker.all"), () -> tick(list.getItems(), true), Styles.SMALL)));
        setPrefWidth(480);
        new BackgroundTask()
                .start(
                        nodes,
                        found -> {
                            all = found;
                            state.setText(Texts.get("picker.none"));
                            refill();
                        },
                        failure -> state.setText(Texts.sentence(failure.messageAndHint())));
    }

    /** The nodes are fetched off the FX thread. */
    static void open(ViewContext desk, String action, Supplier<List<String>> nodes, Consumer<List<String>> picked) {
        NodePicker picker = new NodePicker(nodes);
        desk.dialogs().ask(Texts.get("picker.title"), picker, action, Styles.ACCENT, picker.none, dialog -> {
            dialog.close();
            picked.accept(List.copyOf(picker.ticked));
        });
    }

    /** Returns a button that fills the field with nodes of the chosen cluster. */
    public static Button button(ViewContext desk, TextField field) {
        String cluster = desk.session().cluster.get();
        Button button = Views.button(
                Texts.get("picker.more"),
                () -> open(
                        desk,
                        Texts.get("picker.action"),
                        () -> List.copyOf(desk.session()
                                .workspace
                                .hosts()
                                .machines(cluster)
                                .keySet()),
                        picked -> field.setText(String.join(",", picked))),
                "pick-nodes");
        button.setAccessibleText(Texts.get("picker.title"));
        return button;
    }

    private void refill() {
        Predicate<String> wanted = ListedToken.search(search.getText());
        list.getItems()
                .setAll(all.stream()
                        .filter(node -> wanted.test(node.toLowerCase(Locale.ROOT)))
                        .toList());
        tick(List.of(), true);
    }

    private void tick(List<String> nodes, boolean on) {
        nodes.forEach(on ? ticked::add : ticked::remove);
        none.set(ticked.isEmpty());
        count.setText(Texts.get("picker.count", ticked.size(), all.size()));
        list.refresh();
    }

    private Region row(String node) {
        CheckBox box = new CheckBox(PlainText.line(node));
        box.setMnemonicParsing(false);
        box.setFocusTraversable(false);
        box.setSelected(ticked.contains(node));
        box.setOnAction(event -> tick(List.of(node), box.isSelected()));
        box.setAccessibleText(box.getText());
        return box;
    }
}
