package dev.keyturn.ui.rotations;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.Plan;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.BatchRequest;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** The wizard's first page for a batch: which tokens, which holders, and at what pace. */
final class BatchPage implements FirstPage {
    private final Session session;
    private final String cluster;
    private final List<ListedToken> tokens;
    private final Form form = new Form();
    private final ScrollPane root = new ScrollPane(form);
    private final HolderEditor editor = new HolderEditor();
    private final VBox added = new VBox(4);
    private final Set<Holder> holders = new LinkedHashSet<>();
    private final Map<String, String> own = new HashMap<>();
    private final TextField agents;
    private final TextField olderThan;
    private final TextField wave;
    private final TextField skip;
    private final TrialChoice trial;

    BatchPage(Session session, String cluster, List<ListedToken> tokens) {
        this.session = session;
        this.cluster = cluster;
        this.tokens = tokens;
        form.add(
                heading("batch.tokens"),
                Views.paragraph(
                        tokens.isEmpty()
                                ? Texts.get("batch.tokens.none")
                                : Texts.get(
                                        "batch.tokens.some",
                                        PlainText.line(PlainText.few(tokens.stream()
                                                .map(each -> each.token().title())
                                                .toList()))),
                        "muted"));
        this.agents = form.text("batch.agents", "");
        this.olderThan = form.text("batch.older", "");
        Button add = Views.button(Texts.get("wizard.add"), () -> form.attempt(this::addHolder));
        add.setId("add");
        editor.onEnter(add::fire);
        form.add(
                heading("holders"),
                Views.paragraph(Texts.get("batch.holders"), "muted"),
                added,
                new HBox(8, editor.root(), add),
                heading("batch.pace"));
        this.wave = form.text("batch.wave", Integer.toString(BatchRequest.USUAL_WAVE));
        this.skip = form.text("batch.skip", "0");
        this.trial = form.add("wizard.trial", new TrialChoice());
        Stream.of(agents, olderThan).forEach(field -> field.textProperty().subscribe((before, now) -> own.clear()));
        Views.show(added, false);
        form.getStyleClass().add("sheet-body");
        root.setFitToWidth(true);
    }

    @Override
    public Region root() {
        return root;
    }

    @Override
    public Node firstFocus() {
        return agents;
    }

    @Override
    public ObservableValue<Boolean> searching() {
        return new SimpleBooleanProperty();
    }

    @Override
    public Optional<Supplier<Plan>> request() {
        List<BatchRequest> read = new ArrayList<>();
        form.attempt(() -> read.add(read()));
        root.setVvalue(read.isEmpty() ? 1 : 0);
        return read.stream()
                .findFirst()
                .map(request -> () -> session.workspace.tokens().plan(cluster, request));
    }

    @Override
    public List<Node> details(Plan plan, Runnable replan) {
        return new BatchPlanView((BatchPlan) plan, own::put).draw(replan);
    }

    private BatchRequest read() {
        if (!editor.isBlank()) {
            addHolder();
        }
        if (tokens.isEmpty()
                && Form.value(agents).isEmpty()
                && Form.value(olderThan).isEmpty()) {
            throw new BadInputException(Texts.get("batch.empty"), "");
        }
        return new BatchRequest(
                tokens.stream().map(ListedToken::accessor).toList(),
                Form.value(agents).isEmpty() ? List.of() : NodePattern.parseList(Form.value(agents)),
                Form.duration(olderThan),
                Map.copyOf(own),
                holders.isEmpty() ? null : List.copyOf(holders),
                trial.getValue().orElse(null),
                Set.of(),
                Form.number(wave),
                Form.number(skip));
    }

    private void addHolder() {
        holders.add(editor.holder());
        editor.clear();
        listHolders();
    }

    private void listHolders() {
        added.getChildren()
                .setAll(holders.stream()
                        .map(holder -> {
                            String name = PlainText.line(holder.toString());
                            Button remove = Views.button(
                                    Texts.get("remove.action"),
                                    () -> {
                                        holders.remove(holder);
                                        listHolders();
                                    },
                                    Styles.FLAT,
                                    Styles.SMALL);
                            remove.setAccessibleText(remove.getText() + " " + name);
                            HBox row = new HBox(8, Views.paragraph(name, "mono"), remove);
                            row.setAlignment(Pos.CENTER_LEFT);
                            return row;
                        })
                        .toList());
        Views.show(added, !holders.isEmpty());
    }

    private static Label heading(String key) {
        return Views.label(Texts.get(key), "panel-title");
    }
}
