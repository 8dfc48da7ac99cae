package dev.keyturn.ui.rotations;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.ChosenList;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Session;
import java.util.List;
import java.util.function.Consumer;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Lets the administrator put a token's grants together. Policies and roles are picked, and identities are typed. */
final class GrantsEditor extends VBox {
    private static final List<Grant.Kind> KINDS =
            List.of(Grant.Kind.POLICY, Grant.Kind.ROLE, Grant.Kind.SERVICE_IDENTITY, Grant.Kind.NODE_IDENTITY);

    private final ChosenList<Grant> chosen =
            new ChosenList<>(grant -> grant.kind().words() + " " + grant.name());
    private final ComboBox<Grant.Kind> kind = new ComboBox<>();
    private final ComboBox<Grant> existing = Views.withId("grant-existing", new ComboBox<>());
    private final TextField name = Views.withId("grant-name", Views.prompted("grant.name", new TextField()));
    private List<Grant> all = List.of();

    /** The form shows why the cluster's policies cannot be listed. */
    GrantsEditor(Session session, Form form, List<Grant> first) {
        super(10);
        first.stream()
                .filter(grant -> grant.kind() != Grant.Kind.TEMPLATED_POLICY)
                .forEach(chosen::add);
        kind.setId("grant-kind");
        kind.setAccessibleText(Texts.get("grant.kind"));
        Views.choices(kind, "grant", KINDS);
        kind.valueProperty().subscribe(this::offer);

        existing.setConverter(Texts.converter(grant -> PlainText.line(grant.name())));
        existing.setPromptText(Texts.get("grant.pick"));
        existing.setAccessibleText(existing.getPromptText());

        Button add = Views.button(Texts.get("wizard.add"), this::addPicked);
        add.setId("add-grant");
        name.setOnAction(event -> {
            event.consume();
            addPicked();
        });
        HBox picking = Views.row(8, Views.unshrinkable(kind), Views.growing(existing), Views.growing(name), add);
        getChildren().addAll(chosen, picking);
        String cluster = session.cluster.get();
        Consumer<List<Grant>> listed = grants -> {
            all = grants;
            offer(kind.getValue());
        };
        BackgroundTask.once(() -> session.workspace.tokens().grantNames(cluster), listed, form.result::show);
    }

    /** One that has been picked and not added counts too. Throws if there is none. */
    List<Grant> required() {
        addPicked();
        if (chosen.items().isEmpty()) {
            throw new BadInputException(Texts.get("grant.none"), "");
        }
        return chosen.items();
    }

    private void offer(Grant.Kind wanted) {
        boolean linked = wanted == Grant.Kind.POLICY || wanted == Grant.Kind.ROLE;
        Views.show(existing, linked);
        Views.show(name, !linked);
        existing.getItems()
                .setAll(all.stream().filter(grant -> grant.kind() == wanted).toList());
    }

    private void addPicked() {
        if (!Form.value(name).isEmpty()) {
            chosen.add(new Grant(kind.getValue(), Form.value(name), ""));
        } else if (existing.getValue() != null) {
            chosen.add(existing.getValue());
        }
        name.clear();
        existing.setValue(null);
    }
}
