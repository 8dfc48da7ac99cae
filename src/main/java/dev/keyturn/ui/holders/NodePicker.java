package dev.keyturn.ui.holders;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ui.common.Keyboard;
import dev.keyturn.ui.common.Searchable;
import dev.keyturn.ui.common.SearchedList;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.Region;

/** Lets the administrator tick nodes in a list that can be searched. */
public final class NodePicker extends SearchedList<String> {
    private final Set<String> ticked = new TreeSet<>();
    private final Label count = Views.growing(Views.label("", "muted"));
    private final BooleanProperty none = new SimpleBooleanProperty(true);

    private NodePicker(Supplier<List<String>> nodes) {
        super("node-search", "picker.search", "view.nodes");
        setSpacing(10);
        setPrefWidth(480);
        list.setPrefHeight(300);
        Consumer<String> toggle = node -> tick(List.of(node), !ticked.contains(node));
        Keyboard.onKey(list, KeyCode.SPACE, list.getFocusModel().focusedItemProperty(), toggle);
        Button tickAll = Views.button(Texts.get("picker.all"), () -> tick(list.getItems(), true), Styles.SMALL);
        getChildren().add(Views.row(8, count, tickAll));
        load(() -> Searchable.of(nodes.get(), node -> node), Texts.get("working"), "picker.none");
    }

    /** The nodes are fetched off the FX thread. */
    static void open(ViewContext desk, String action, Supplier<List<String>> nodes, Consumer<List<String>> picked) {
        NodePicker picker = new NodePicker(nodes);
        desk.dialogs().ask(Texts.get("picker.title"), picker, action, Styles.ACCENT, picker.none, dialog -> {
            dialog.close();
            picked.accept(List.copyOf(picker.ticked));
        });
    }

    /** Adds a field for nodes to the form, with the button that fills it. */
    public static TextField field(ViewContext desk, Form form, String key) {
        TextField field = new TextField();
        return form.add(key, field, button(desk, field));
    }

    /** Returns a button that fills the field with nodes of the chosen cluster. */
    static Button button(ViewContext desk, TextField field) {
        String cluster = desk.cluster();
        Supplier<List<String>> nodes =
                () -> List.copyOf(desk.workspace().hosts().machines(cluster).keySet());
        Runnable pick =
                () -> open(desk, Texts.get("picker.action"), nodes, picked -> field.setText(String.join(",", picked)));
        return Views.spoken(Texts.get("picker.title"), Views.button(Texts.get("picker.more"), pick, "pick-nodes"));
    }

    @Override
    protected void refill() {
        super.refill();
        tick(List.of(), true);
    }

    private void tick(List<String> nodes, boolean on) {
        nodes.forEach(on ? ticked::add : ticked::remove);
        none.set(ticked.isEmpty());
        count.setText(Texts.get("picker.count", ticked.size(), all.items().size()));
        list.refresh();
    }

    @Override
    protected Region row(String node) {
        CheckBox box = new CheckBox(PlainText.line(node));
        box.setMnemonicParsing(false);
        box.setFocusTraversable(false);
        box.setSelected(ticked.contains(node));
        box.setOnAction(event -> tick(List.of(node), box.isSelected()));
        return Views.spoken(box.getText(), box);
    }
}
