package dev.keyturn.ui.rotations;

import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.procedure.TrialChoice;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Asks how long to watch after the deletion of some tokens that nothing is meant to use. */
final class RetirePage extends TaskPage {
    private final List<String> accessors;
    private final TrialChoice trial;

    RetirePage(ViewContext desk, List<ListedToken> tokens) {
        super(desk, "retire");
        this.accessors = tokens.stream().map(ListedToken::accessor).toList();
        if (tokens.size() > 1) {
            form.add(Views.paragraph(Texts.few(tokens, token -> token.token().title()), "strong"));
        }
        form.add(Views.paragraph(Texts.get("retire.text")));
        this.trial = form.add("wizard.trial", new TrialChoice());
    }

    @Override
    Supplier<Plan> read() {
        Duration length = trial.getValue().orElse(null);
        return () -> session.workspace.tokens().planRetirement(cluster, accessors, length, Set.of());
    }
}
