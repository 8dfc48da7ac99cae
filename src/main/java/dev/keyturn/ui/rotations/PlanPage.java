package dev.keyturn.ui.rotations;

import static java.util.Objects.requireNonNull;

import dev.keyturn.procedure.Blocker;
import dev.keyturn.ui.common.Job;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.fxml.FXML;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.javafx.FontIcon;

/** The wizard's second page: blockers first, then each change, then what to beware of. */
final class PlanPage {
    /** Null while there is none. It follows the overrides that are ticked. */
    final ObjectProperty<@Nullable Proposal> plan = new SimpleObjectProperty<>();

    private final Set<Blocker.Code> accepted = new HashSet<>();
    private final Job planning = new Job();
    private final Region root;

    @FXML
    private VBox content;

    @FXML
    private Placeholder state;

    PlanPage() {
        this.root = Views.load(this, "plan-page.fxml");
    }

    Region root() {
        return root;
    }

    /** {@code again} reads the first page anew. */
    void make(Supplier<Proposal> work, Runnable again) {
        discard();
        state.loading(Texts.get("plan.loading"));
        planning.start(work, made -> show(made, again), failure -> state.failed(failure, again));
    }

    void discard() {
        planning.cancel();
        plan.set(null);
        accepted.clear();
        content.getChildren().clear();
    }

    private void show(Proposal made, Runnable again) {
        state.hide();
        plan.set(made);
        made.blockers().stream()
                .collect(Collectors.groupingBy(Blocker::code, TreeMap::new, Collectors.toList()))
                .values()
                .forEach(alike -> content.getChildren().add(blocker(alike)));
        content.getChildren().addAll(made.details(again));
        made.phases().forEach(phase -> content.getChildren().add(phase(phase)));
        made.warnings()
                .forEach(warning -> content.getChildren().add(Notice.of(Tone.WARNING, Texts.sentence(warning), "")));
    }

    /** One box for each code, since a code is accepted as a whole. */
    private Notice blocker(List<Blocker> alike) {
        Blocker first = alike.get(0);
        String message = Texts.sentence(first.message());
        VBox more = new VBox(4, Views.label(first.code().word(), "mono", "muted"));
        if (alike.size() > 1) {
            more.getChildren()
                    .add(
                            0,
                            Views.lines(alike.stream()
                                    .skip(1)
                                    .map(each -> Texts.get("plan.also", Texts.sentence(each.message())))
                                    .toList()));
        }
        if (!first.code().canBeAccepted()) {
            return Notice.of(Tone.DANGER, message, Texts.sentence(first.remedy()), more);
        }
        CheckBox accept = new CheckBox(Texts.get("plan.accept", first.code().consequence()));
        accept.setId("accept-" + first.code().word());
        accept.setWrapText(true);
        accept.selectedProperty().subscribe((before, ticked) -> {
            accepted.remove(first.code());
            if (ticked) {
                accepted.add(first.code());
            }
            plan.set(requireNonNull(plan.get()).accepting(accepted));
        });
        VBox.setMargin(accept, new Insets(4, 0, 0, 0));
        return Notice.of(Tone.DANGER, message, Texts.sentence(first.remedy()), more, accept);
    }

    private static Node phase(Proposal.Phase phase) {
        Label name = Views.paragraph(phase.name(), "phase-name");
        name.setGraphic(new FontIcon(phase.icon()));
        name.setPrefWidth(110);
        VBox lines = Views.bullets(phase.changes());
        HBox.setHgrow(lines, Priority.ALWAYS);
        HBox row = new HBox(name, lines);
        row.getStyleClass().add("phase");
        return row;
    }
}
