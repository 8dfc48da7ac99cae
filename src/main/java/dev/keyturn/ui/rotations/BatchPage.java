package dev.keyturn.ui.rotations;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.BatchRequest;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderList;
import dev.keyturn.ui.holders.NodePicker;
import dev.keyturn.ui.procedure.GraceChoice;
import dev.keyturn.ui.procedure.TrialChoice;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.TextField;

/** The wizard's first page for a batch: which tokens, which holders, and at what pace. */
final class BatchPage extends FormPage {
    private final List<ListedToken> tokens;
    private final HolderList holders;
    private final Map<String, String> own = new HashMap<>();
    private final TextField agents;
    private final TextField olderThan;
    private final TextField wave;
    private final TextField skip;
    private final TrialChoice trial;
    private final GraceChoice grace;

    BatchPage(ViewContext desk, List<ListedToken> tokens) {
        super(desk);
        this.tokens = tokens;
        this.holders = new HolderList(desk, form, List.of());
        String chosen = tokens.isEmpty()
                ? Texts.get("batch.tokens.none")
                : Texts.get(
                        "batch.tokens.some",
                        Texts.few(tokens, each -> each.token().title()));
        form.add(heading("batch.tokens"), Views.paragraph(chosen, "muted"));
        this.agents = NodePicker.field(desk, form, "batch.agents");
        this.olderThan = form.text("batch.older");

        form.add(
                heading("holders"),
                Views.paragraph(Texts.get("batch.holders"), "muted"),
                holders,
                heading("batch.pace"));
        this.wave = form.text("batch.wave", Integer.toString(BatchRequest.USUAL_WAVE));
        this.skip = form.text("batch.skip", "0");
        this.grace = form.add("wizard.grace", new GraceChoice());
        this.trial = form.add("wizard.trial", new TrialChoice());
        Views.onChange(own::clear, agents.textProperty(), olderThan.textProperty());
    }

    BatchPage olderThan(Duration age) {
        olderThan.setText(Durations.format(age));
        return this;
    }

    @Override
    public List<Node> details(Plan plan, Runnable replan) {
        return new BatchPlanView((BatchPlan) plan, own::put).draw(replan);
    }

    @Override
    Supplier<Plan> read() {
        List<Holder> named = holders.holders();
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
                named.isEmpty() ? null : named,
                trial.getValue().orElse(null),
                Set.of(),
                Form.number(wave),
                Form.number(skip),
                Purpose.ROTATION,
                grace.getValue().orElse(null));
        return () -> session.workspace.tokens().plan(cluster, request);
    }
}
