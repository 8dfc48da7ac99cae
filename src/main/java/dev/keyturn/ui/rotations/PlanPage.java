package dev.keyturn.ui.rotations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Plan;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The wizard's second page: blockers first, then each change, then what to beware of. */
final class PlanPage extends StackPane {
    private static final Map<String, Ikon> PHASE_ICONS = Map.of(
            "issue",
            Feather.PLUS_CIRCLE,
            "deliver",
            Feather.SEND,
            "trial",
            Feather.EYE,
            "dismiss",
            Feather.SLASH,
            "edit",
            Feather.EDIT_2,
            "step 1",
            Feather.PLUS_CIRCLE,
            "step 2",
            Feather.SHIELD,
            "step 3",
            Feather.AWARD,
            "step 4",
            Feather.USERS,
            "step 5",
            Feather.MINUS_CIRCLE);

    /** The plan is null while there is none. It follows the overrides that are ticked. */
    final ObjectProperty<@Nullable Plan> plan = new SimpleObjectProperty<>();

    private final Set<ErrorCode> accepted = new HashSet<>();
    private final BackgroundTask planning = new BackgroundTask();
    private final BiFunction<Plan, Runnable, List<Node>> details;

    @FXML
    private VBox content;

    @FXML
    private Placeholder state;

    PlanPage(BiFunction<Plan, Runnable, List<Node>> details) {
        this.details = details;
        Views.loadInto(this, "plan-page.fxml");
    }

    /** {@code again} reads the first page anew. */
    void make(Supplier<Plan> work, Runnable again) {
        discard();
        state.loading(Texts.get("plan.loading"));
        planning.start(work, made -> show(made, again), failure -> state.failed(failure, again));
    }

    /** Returns a button that copies the command which carries the plan out. */
    Button copyButton() {
        Button copy = SecretClipboard.button(
                "plan.copy", Feather.TERMINAL, () -> requireNonNull(plan.get()).asCommand());
        copy.disableProperty().bind(plan.isNull());
        return copy;
    }

    /** Returns a value that is true while there is no plan that can start. */
    ObservableValue<Boolean> notReady() {
        return plan.map(made -> !made.canStart()).orElse(true);
    }

    void discard() {
        planning.cancel();
        plan.set(null);
        accepted.clear();
        content.getChildren().clear();
    }

    private void show(Plan made, Runnable again) {
        state.hide();
        plan.set(made);
        // An ambiguous token is asked about among the details.
        made.openBlockers().stream()
                .filter(each -> each.code() != ErrorCode.AGENT_TOKEN_AMBIGUOUS)
                .collect(Collectors.groupingBy(Blocker::code, TreeMap::new, Collectors.toList()))
                .values()
                .forEach(alike -> content.getChildren().add(blocker(alike)));
        content.getChildren().addAll(details.apply(made, again));
        content.getChildren().add(Notice.ofUnchecked(made.notChecked()));
        made.steps().stream()
                .collect(Collectors.groupingBy(
                        Plan.Step::phase, LinkedHashMap::new, Collectors.mapping(Plan.Step::text, Collectors.toList())))
                .forEach((name, changes) -> content.getChildren().add(phase(name, changes)));
        made.warnings().forEach(warning -> content.getChildren().add(Notice.warning(warning)));
    }

    /** There is one box for each code, since a code is accepted as a whole. */
    private Notice blocker(List<Blocker> alike) {
        Blocker first = alike.get(0);
        String message = Texts.sentence(first.message());
        VBox more = new VBox(4, Views.label(first.code().word(), "mono", "muted"));
        List<String> others = alike.stream()
                .skip(1)
                .map(each -> Texts.get("plan.also", Texts.sentence(each.message())))
                .toList();
        if (!others.isEmpty()) {
            more.getChildren().add(0, Views.lines(others));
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

    /** A phase that has no icon of its own is a node. */
    private static Node phase(String phase, List<String> changes) {
        Ikon icon = PHASE_ICONS.get(phase);
        Label name = Views.paragraph(
                icon == null ? PlainText.line(phase) : Character.toUpperCase(phase.charAt(0)) + phase.substring(1),
                "phase-name");
        name.setGraphic(new FontIcon(requireNonNullElse(icon, Feather.SERVER)));
        name.setPrefWidth(110);
        HBox row = new HBox(name, Views.growing(Views.bullets(changes)));
        row.getStyleClass().add("phase");
        return row;
    }
}
