package dev.keyturn.ui.settings;

import dev.keyturn.base.PlainText;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.function.Function;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** A card of the settings that lists things, each of which can be edited and removed. */
abstract class ListCard<T> extends VBox {
    final ViewContext desk;
    final Session session;
    private final String noun;
    private final VBox rows = new VBox();

    /** The noun ends the names by which the buttons are found. */
    ListCard(ViewContext desk, String noun, String titleKey, String addKey) {
        this.desk = desk;
        this.session = desk.session();
        this.noun = noun;
        Button add = Views.button(Texts.get("hosts.add"), () -> edit(null), "row-action");
        add.setId("add-" + noun);
        add.setAccessibleText(Texts.get(addKey));
        getStyleClass().add("panel");
        getChildren().addAll(Views.panelHeader(Texts.get(titleKey), Views.withIcon(Feather.PLUS, add)), rows);
    }

    /** Given null, it adds a new one. */
    abstract void edit(@Nullable T item);

    abstract void remove(T item);

    /** Shows a row for each item or, if there is none, the text under the key. */
    final void fill(List<T> items, Function<T, String> title, Function<T, String> detail, String noneKey) {
        rows.getChildren().clear();
        for (T item : items) {
            Button edit = Views.button(Texts.get("settings.edit"), () -> edit(item), "edit-" + noun);
            Button remove = Views.styled(SettingRow.removal(() -> remove(item)), "remove-" + noun);
            Label text = Views.paragraph(PlainText.line(detail.apply(item)), "muted", "mono");
            rows.getChildren().add(new SettingRow(PlainText.line(title.apply(item)), text, edit, remove));
        }
        if (items.isEmpty()) {
            rows.getChildren().add(new SettingRow(Views.paragraph(Texts.get(noneKey), "muted")));
        }
    }
}
