package dev.keyturn.ui.procedure;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.ui.common.Stepper;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.FollowedProcedure;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Shows how far a procedure has come: its phases or its tally, its facts, and its badge. */
final class ProcedureHeader extends VBox {
    /** More phases than this need a line of their own. */
    private static final int PHASES_BESIDE_BADGE = 3;

    private final Stepper manyPhases = new Stepper();
    private final Stepper phases = Views.growing(new Stepper());
    private final Label progress = Views.unshrinkable(Views.label("", "strong"));
    private final ProgressBar bar = Views.progressBar("rotation.progress");
    private final HBox tally = Views.growing(Views.row(12, progress, bar));
    private final StackPane standing = new StackPane();
    private final Button forget = Views.styled(new Button(), Styles.BUTTON_ICON, Styles.FLAT, "tiny");
    private final HBox line = Views.row(12, phases, tally, standing, Views.withIcon(Feather.TRASH_2, forget));
    private final FlowPane facts = Views.growing(new FlowPane(20, 2));

    ProcedureHeader(Consumer<Button> forgetting) {
        super(12);
        Views.withId("forget", Views.spoken(Texts.get("action.forget"), forget));
        forget.setTooltip(new Tooltip(forget.getAccessibleText()));
        forget.setOnAction(event -> forgetting.accept(forget));
        facts.setAlignment(Pos.CENTER_LEFT);
        Stream.of(this, line, facts).forEach(part -> part.setMinHeight(USE_PREF_SIZE));
        getChildren().addAll(manyPhases, line);
    }

    void show(FollowedProcedure followed) {
        Status status = followed.status();
        boolean many = status.phases().size() > PHASES_BESIDE_BADGE;
        Views.show(manyPhases, many);
        Views.show(phases, !many && !status.phases().isEmpty());
        (many ? manyPhases : phases).show(status.phases(), status.phase());
        Views.show(tally, status.tally().isPresent());
        status.tally().ifPresent(count -> {
            progress.setText(count.words());
            bar.setProgress((double) count.through() / Math.max(1, count.all()));
        });
        facts.getChildren()
                .setAll(status.facts().stream().map(ProcedureHeader::fact).toList());
        // The facts stand beside the badge where nothing else does.
        boolean beside = !phases.isVisible() && !tally.isVisible();
        List<Node> place = beside ? line.getChildren() : getChildren();
        if (!place.contains(facts)) {
            place.add(beside ? 0 : place.size(), facts);
        }
        Views.show(facts, beside || !status.facts().isEmpty());
        standing.getChildren().setAll(followed.badge());
        Views.show(forget, followed.driver() == FollowedProcedure.Driver.NOBODY);
    }

    private static Node fact(Status.Fact fact) {
        Label label = Views.label(fact.label(), "muted");
        label.setMinWidth(30);
        Label value = Views.label(
                PlainText.shorten(PlainText.line(fact.value()), 48),
                fact.detail().isEmpty() ? "mono" : "label");
        return Views.row(8, label, value);
    }
}
