package dev.keyturn.ui.settings;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.tokens.StoreSettings;
import dev.keyturn.base.PlainText;
import dev.keyturn.token.holder.SecretStore;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Lists the secret stores in the settings, and opens the dialog that adds one. */
final class StoresCard extends VBox {
    private enum Kind {
        VAULT_2,
        VAULT_1,
        OTHER
    }

    private final ViewContext desk;
    private final Session session;

    StoresCard(ViewContext desk) {
        this.desk = desk;
        this.session = desk.session();
        Button add = Views.button(Texts.get("hosts.add"), () -> edit(null), "row-action");
        add.setId("add-store");
        add.setGraphic(new FontIcon(Feather.PLUS));
        add.setAccessibleText(Texts.get("store.title"));
        VBox rows = new VBox();
        getStyleClass().add("panel");
        getChildren().addAll(Views.panelHeader(Texts.get("stores"), add), rows);
        session.stores.subscribe(all -> rows.getChildren().setAll(SettingRows.rows(all, this::row, "stores.none")));
    }

    private Region row(SecretStore store) {
        return SettingRows.row(
                store.name(),
                Views.paragraph(PlainText.line(store.put().text()), "muted", "mono"),
                Views.button(Texts.get("settings.edit"), () -> edit(store)),
                Views.button(
                        Texts.get("settings.remove"),
                        () -> remove(store.name()),
                        Styles.DANGER,
                        Styles.BUTTON_OUTLINED));
    }

    private void remove(String store) {
        desk.confirmRemoval(
                Texts.get("remove.title", store),
                Views.paragraph(Texts.get("store.remove")),
                () -> () -> session.workspace.stores().remove(store));
    }

    private void edit(@Nullable SecretStore saved) {
        Form form = new Form();
        TextField name = form.text("store.name", saved == null ? "vault" : saved.name());
        ComboBox<Kind> kind = form.choice("store.kind", List.of(Kind.values()));
        TextField field = form.text("store.field", "token");
        TextField get = form.text("store.get", saved == null ? "" : saved.get().text());
        TextField put = form.text("store.put", saved == null ? "" : saved.put().text());
        Label help = Views.paragraph("", "muted");
        form.add(help);
        name.setDisable(saved != null);
        kind.setValue(saved == null ? Kind.VAULT_2 : Kind.OTHER);
        kind.valueProperty().subscribe(chosen -> {
            field.setVisible(chosen != Kind.OTHER);
            Stream.of(get, put).forEach(command -> command.setVisible(chosen == Kind.OTHER));
            help.setText(Texts.of("store.help", chosen));
        });
        form.save(desk, Texts.get(saved == null ? "store.title" : "store.edit"), Texts.get("connect.save"), () -> {
            SecretStore store = kind.getValue() == Kind.OTHER
                    ? SecretStore.of(Form.required(name), Form.required(get), Form.required(put))
                    : SecretStore.vault(Form.required(name), Form.required(field), kind.getValue() == Kind.VAULT_2);
            StoreSettings stores = session.workspace.stores();
            return saved == null ? () -> stores.add(store) : () -> stores.save(store);
        });
    }
}
