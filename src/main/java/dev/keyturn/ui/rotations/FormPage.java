package dev.keyturn.ui.rotations;

import dev.keyturn.procedure.model.Plan;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.Region;

/** A first page of the wizard that is one form. */
abstract class FormPage implements FirstPage {
    final Session session;
    final String cluster;
    final Form form;
    private final ScrollPane root;

    FormPage(ViewContext desk) {
        this.session = desk.session();
        this.cluster = session.cluster.get();
        this.form = Views.styled(new Form(desk), "sheet-body");
        this.root = Views.scrolling(form);
    }

    /** Returns the blocking work that makes the plan, or throws what is wrong with the fields. */
    abstract Supplier<Plan> read();

    static Label heading(String key) {
        return Views.label(Texts.get(key), "panel-title");
    }

    @Override
    public final Region root() {
        return root;
    }

    @Override
    public Node firstFocus() {
        return form.firstField();
    }

    @Override
    public final Optional<Supplier<Plan>> request() {
        List<Supplier<Plan>> work = new ArrayList<>();
        form.attempt(() -> work.add(read()));
        // A mistake is shown below the fields.
        root.setVvalue(work.isEmpty() ? 1 : 0);
        return work.stream().findFirst();
    }
}
