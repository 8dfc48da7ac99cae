package dev.keyturn.ui.holders;

import dev.keyturn.token.holder.Holder;
import dev.keyturn.ui.common.ChosenList;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Lets the administrator put a list of holders together. */
public final class HolderList extends VBox {
    private final ChosenList<Holder> chosen = new ChosenList<>(HolderWords::of);
    private final HolderEditor editor;

    public HolderList(ViewContext desk, Form form, List<Holder> first) {
        this(desk, form, first, Holder.Kind.offered());
    }

    /** Only these kinds are offered. The form shows what is wrong with a holder. */
    public HolderList(ViewContext desk, Form form, List<Holder> first, List<Holder.Kind> kinds) {
        super(10);
        editor = new HolderEditor(desk);
        editor.offerOnly(kinds);
        first.forEach(chosen::add);
        Button add = Views.button(Texts.get("wizard.add"), () -> form.attempt(this::addTyped));
        add.setId("add");
        editor.onEnter(add::fire);
        getChildren().addAll(chosen, new HBox(8, editor, add));
    }

    /** One that has been typed and not added counts too. Throws what is wrong with that. */
    public List<Holder> holders() {
        if (!editor.isBlank()) {
            addTyped();
        }
        return chosen.items();
    }

    public void add(List<Holder> more) {
        more.forEach(chosen::add);
    }

    private void addTyped() {
        chosen.add(editor.holder());
        editor.clear();
    }
}
