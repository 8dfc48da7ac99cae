package dev.keyturn.ui.rotations;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.plan.HandoverRequest;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderList;
import dev.keyturn.ui.session.TokenPicker;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Asks where a token's present secret goes and, if that is not known yet, which token it is. */
final class DeliverPage extends TaskPage {
    private final HolderList holders;
    private final CheckBox takeOver = new CheckBox(Texts.get("deliver.replacing"));
    private @Nullable String accessor;
    private @Nullable String replacing;

    DeliverPage(ViewContext desk, TokenTask task, @Nullable ListedToken token) {
        super(desk, "deliver");
        this.holders = new HolderList(desk, form, task.holders());
        if (token == null) {
            form.add(heading("deliver.token"), new TokenPicker(session, "", picked -> accessor = picked.accessor()));
        } else {
            accessor = token.accessor();
        }
        VBox other = new VBox();
        takeOver.setId("take-over");
        takeOver.selectedProperty().subscribe((before, ticked) -> {
            replacing = null;
            other.getChildren()
                    .setAll(
                            ticked
                                    ? List.of(new TokenPicker(session, "", picked -> replacing = picked.accessor()))
                                    : List.of());
        });
        form.add(heading("holders"), Views.paragraph(Texts.get("deliver.holders"), "muted"), holders, takeOver, other);
    }

    @Override
    public Node firstFocus() {
        return holders.lookup(".text-field");
    }

    @Override
    public List<Node> details(Plan plan, Runnable replan) {
        return plan.leftAlone().stream()
                .<Node>map(each -> Notice.of(Tone.INFO, PlainText.line(each), ""))
                .toList();
    }

    @Override
    Supplier<Plan> read() {
        if (accessor == null || (takeOver.isSelected() && replacing == null)) {
            throw new BadInputException(Texts.get("deliver.token.none"), "");
        }
        HandoverRequest request = new HandoverRequest(accessor, null, holders.holders(), replacing, Set.of());
        return () -> session.workspace.tokens().plan(cluster, request);
    }

    @Override
    public Optional<Consumer<List<Holder>>> holderSink() {
        return Optional.of(holders::add);
    }
}
