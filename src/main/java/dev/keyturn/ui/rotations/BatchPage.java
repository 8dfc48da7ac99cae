package dev.keyturn.ui.rotations;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Plan;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.BatchRequest;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Session;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The wizard's first page for a batch: which tokens, which holders, and at what pace. */
final class BatchPage extends FormPage {
    private final List<ListedToken> tokens;
    private final HolderEditor editor = new HolderEditor();
    private final VBox added = new VBox(4);
    private final Set<Holder> holders = new LinkedHashSet<>();
    private final Map<String, String> own = new HashMap<>();
    private final TextField agents;
    private final TextField olderThan;
    private final TextField wave;
    private final TextField skip;
    private final TrialChoice trial;

    BatchPage(Session session, List<ListedToken> tokens) {
        super(session);
        this.tokens = tokens;
        String chosen = tokens.isEmpty()
                ? Texts.get("batch.tokens.none")
                : Texts.get(
                        "batch.tokens.some",
                        Texts.few(tokens, each -> each.token().title()));
        form.add(heading("batch.tokens"), Views.paragraph(chosen, "muted"));
        this.agents = form.text("batch.agents", "");
        this.olderThan = form.text("batch.older", "");
        Button add = Views.button(Texts.get("wizard.add"), () -> form.attempt(this::addHolder));
        add.setId("add");
        editor.onEnter(add::fire);
        form.add(
                heading("holders"),
                Views.paragraph(Texts.get("batch.holders"), "muted"),
                added,
                new HBox(8, editor, add),
                heading("batch.pace"));
        this.wave = form.text("batch.wave", Integer.toString(BatchRequest.USUAL_WAVE));
        this.skip = form.text("batch.skip", "0");
        this.trial = form.add("wizard.trial", new TrialChoice());
        Views.onChange(own::clear, agents.textProperty(), olderThan.textProperty());
        Views.show(added, false);
    }

    @Override
    public Node firstFocus() {
        return agents;
    }

    @Override
    public List<Node> details(Plan plan, Runnable replan) {
        return new BatchPlanView((BatchPlan) plan, own::put).draw(replan);
    }

    @Override
    Supplier<Plan> read() {
        if (!editor.isBlank()) {
            addHolder();
        }
        if (tokens.isEmpty()
                && Form.value(agents).isEmpty()
                && Form.value(olderThan).isEmpty()) {
            throw new BadInputException(Texts.get("batch.empty"), "");
        }
        BatchRequest request = new BatchRequest(
                tokens.stream().map(ListedToken::accessor).toList(),
                Form.nodes(agents),
                Form.duration(olderThan),
                Map.copyOf(own),
                holders.isEmpty() ? null : List.copyOf(holders),
                trial.getValue().orElse(null),
                Set.of(),
                Form.number(wave),
                Form.number(skip));
        return () -> session.workspace.tokens().plan(cluster, request);
    }

    private void addHolder() {
        Holder holder = editor.holder();
        editor.clear();
        if (holders.add(holder)) {
            added.getChildren().add(row(holder));
            Views.show(added, true);
        }
    }

    private Node row(Holder holder) {
        String name = PlainText.line(holder.toString());
        HBox row = Views.row(8, Views.paragraph(name, "mono"));
        Runnable drop = () -> {
            holders.remove(holder);
            added.getChildren().remove(row);
            Views.show(added, !holders.isEmpty());
        };
        Button remove = Views.button(Texts.get("remove.action"), drop, Styles.FLAT, Styles.SMALL);
        remove.setAccessibleText(remove.getText() + " " + name);
        row.getChildren().add(remove);
        return row;
    }

    private static Label heading(String key) {
        return Views.label(Texts.get(key), "panel-title");
    }
}
