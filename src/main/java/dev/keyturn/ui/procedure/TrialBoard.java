package dev.keyturn.ui.procedure;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.TrialProgress;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import javafx.scene.shape.Rectangle;

/** Shows a trial as it runs: the time that is left and why, and how each agent stands. */
final class TrialBoard extends VBox {
    private final Label left = Views.growing(Views.paragraph("", "panel-title"));
    private final Label reason = Views.paragraph("", "muted");
    private final ProgressBar bar = Views.progressBar("rotation.progress");
    private final VBox states = new VBox(6);
    private final FlowPane dots = new FlowPane(3, 3);
    private Map<String, TrialProgress.Agent> drawn = Map.of();

    TrialBoard(Runnable restore) {
        super(8);
        setId("trial-board");
        getStyleClass().addAll("panel", "panel-body");

        Button button = Views.button(Texts.get("board.restore"), restore, Styles.DANGER, Styles.BUTTON_OUTLINED);
        button.setId("restore-now");
        button.setTooltip(new Tooltip(Texts.get("board.restore.tip")));
        getChildren().addAll(Views.row(12, left, button), bar, reason, dots, states);
    }

    void show(TrialProgress trial) {
        left.setText(Texts.get("board.left", Durations.roughly(trial.left())));
        reason.setText(trial.reason());
        bar.setProgress((double) trial.elapsed().toMillis()
                / Math.max(1, trial.elapsed().plus(trial.left()).toMillis()));
        if (trial.agents().equals(drawn)) {
            return;
        }
        drawn = trial.agents();
        Map<TrialProgress.Agent, List<String>> byState = new EnumMap<>(TrialProgress.Agent.class);
        drawn.forEach((node, state) ->
                byState.computeIfAbsent(state, any -> new ArrayList<>()).add(node));
        states.getChildren().clear();
        byState.forEach((state, nodes) -> {
            Label badge = toneOf(state).badge(Texts.get("board.count", nodes.size(), Texts.of("board", state)));
            HBox lead = Views.row(0, badge);
            lead.setMinWidth(130);
            states.getChildren().add(Views.row(8, lead, Views.paragraph(Texts.few(nodes, node -> node), "muted")));
        });
        dots.getChildren()
                .setAll(drawn.entrySet().stream()
                        .map(each -> dot(each.getKey(), each.getValue()))
                        .toList());
    }

    private static Rectangle dot(String node, TrialProgress.Agent state) {
        Rectangle dot = new Rectangle(10, 10);
        dot.getStyleClass().addAll("agent-dot", toneOf(state).style());
        dot.setOnMouseEntered(
                mouse -> Tooltip.install(dot, new Tooltip(PlainText.line(node) + ": " + Texts.of("board", state))));
        return dot;
    }

    private static Tone toneOf(TrialProgress.Agent state) {
        return switch (state) {
            case OUT_OF_REACH -> Tone.WARNING;
            case WATCHED -> Tone.INFO;
            case SYNCED -> Tone.SUCCESS;
        };
    }
}
