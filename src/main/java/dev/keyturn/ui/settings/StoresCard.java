package dev.keyturn.ui.settings;

import dev.keyturn.app.tokens.StoreSettings;
import dev.keyturn.token.stores.SecretStore;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** Lists the secret stores in the settings, and opens the dialog that adds one. */
final class StoresCard extends ListCard<SecretStore> {
    private enum Kind {
        VAULT,
        KUBERNETES,
        OTHER
    }

    StoresCard(ViewContext desk) {
        super(desk, "store", "stores", "store.title");
        session.stores.subscribe(
                all -> fill(all, SecretStore::name, store -> store.put().text(), "stores.none"));
        session.clusters.subscribe(
                all -> Views.show(this, !session.consulClusters().isEmpty()));
    }

    @Override
    void remove(SecretStore store) {
        desk.confirmRemoval(
                Texts.get("remove.title", store.name()),
                Texts.get("store.remove"),
                () -> session.workspace.stores().remove(store.name()));
    }

    @Override
    void edit(@Nullable SecretStore saved) {
        Form form = new Form(desk);
        TextField name = form.text("store.name", saved == null ? "vault" : saved.name());
        ComboBox<Kind> kind = form.choice("store.kind", List.of(Kind.values()));
        TextField field = form.text("store.field", "token");
        TextField get = form.text("store.get", saved == null ? "" : saved.get().text());
        TextField put = form.text("store.put", saved == null ? "" : saved.put().text());
        TextField list = form.text(
                "store.list",
                saved == null || saved.list() == null ? "" : saved.list().text());
        TextField context = form.text("store.context", saved != null && saved.kubernetes() ? saved.context() : "");
        Label help = Views.paragraph("", "muted");
        form.add(help);
        name.setDisable(saved != null);
        kind.setValue(saved == null ? Kind.VAULT : saved.kubernetes() ? Kind.KUBERNETES : Kind.OTHER);
        kind.valueProperty().subscribe(chosen -> {
            field.setVisible(chosen == Kind.VAULT);
            context.setVisible(chosen == Kind.KUBERNETES);
            Stream.of(get, put, list).forEach(command -> command.setVisible(chosen == Kind.OTHER));
            help.setText(Texts.of("store.help", chosen));
        });
        form.open(Texts.get(saved == null ? "store.title" : "store.edit"), "connect.save", () -> {
            SecretStore store = switch (kind.getValue()) {
                case VAULT -> SecretStore.vault(Form.required(name), Form.required(field));
                case KUBERNETES -> SecretStore.kubernetes(Form.required(name), Form.value(context));
                case OTHER ->
                    SecretStore.of(Form.required(name), Form.required(get), Form.required(put))
                            .listedBy(Form.value(list));
            };
            StoreSettings stores = session.workspace.stores();
            form.save(saved == null ? () -> stores.add(store) : () -> stores.save(store));
        });
    }
}
