package dev.keyturn.ui.rotations;

import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.GrantNames;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.plan.HandoverRequest;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderList;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** Asks what a new token is for, what it may do, and where it goes. */
final class CreatePage extends TaskPage {
    private final @Nullable ListedToken replacing;
    private final TextField description;
    private final TextField lifetime;
    private final CheckBox local = new CheckBox(Texts.get("token.create.local"));
    private final GrantsEditor grants;
    private final HolderList holders;

    /** The new token takes the task's holders over from the other one, if there is one. */
    CreatePage(ViewContext desk, TokenTask task, @Nullable ListedToken replacing) {
        super(desk, "token.create");
        this.replacing = replacing;
        this.description = form.text("token.create.description", task.description());
        this.lifetime = form.text("token.create.lifetime");
        this.grants = new GrantsEditor(session, form, task.grants());
        this.holders = new HolderList(desk, form, task.holders());
        String where = replacing == null
                ? Texts.get("token.create.holders")
                : Texts.get(
                        "token.create.replacing",
                        Texts.heading(replacing.token().title()));
        form.add(local, heading("tokens.grants"), grants, heading("holders"), Views.paragraph(where, "muted"), holders);
    }

    @Override
    Supplier<Plan> read() {
        HandoverRequest.NewToken token = new HandoverRequest.NewToken(
                Form.required(description),
                GrantNames.of(grants.required()),
                Form.duration(lifetime),
                local.isSelected(),
                false);
        HandoverRequest request = new HandoverRequest(
                null, token, holders.holders(), replacing == null ? null : replacing.accessor(), Set.of());
        return () -> session.workspace.tokens().plan(cluster, request);
    }

    @Override
    public Optional<Consumer<List<Holder>>> holderSink() {
        return Optional.of(holders::add);
    }
}
