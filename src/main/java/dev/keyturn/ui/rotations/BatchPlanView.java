package dev.keyturn.ui.rotations;

import dev.keyturn.base.PlainText;
import dev.keyturn.token.inventory.AgentTokens;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.procedure.ProcedureRows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import javafx.collections.FXCollections;
import javafx.geometry.VPos;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;

/**
 * What a batch's plan has besides its steps: its waves and its questions.
 *
 * @param answer is told a node, and the accessor of the token that the administrator says it has
 */
record BatchPlanView(BatchPlan plan, BiConsumer<String, String> answer) {
    /** More would bury the steps. The last line says how many follow. */
    private static final int MOST_LISTED = 200;

    List<Node> draw(Runnable replan) {
        List<Node> parts = new ArrayList<>();
        plan.questions().forEach(question -> parts.add(ask(question, replan)));
        if (plan.hasWork()) {
            parts.add(Views.withId("waves", Views.disclosure(Texts.get("batch.waves"), waves())));
        } else if (plan.blockers().isEmpty()) {
            parts.add(Notice.of(Tone.NEUTRAL, Texts.get("batch.nothing"), ""));
        }
        if (!plan.skipped().isEmpty()) {
            parts.add(Notice.of(
                    Tone.WARNING,
                    Texts.get("batch.skipped", PlainText.count(plan.skipped().size(), "token")),
                    "",
                    Views.lines(plan.skipped().stream()
                            .map(each -> Texts.heading(each.title()) + ": " + PlainText.line(each.reason()) + ".")
                            .toList())));
        }
        return parts;
    }

    private Node ask(AgentTokens.Found question, Runnable replan) {
        String asked =
                Texts.get("batch.question", PlainText.line(question.node().name()));
        ComboBox<ListedToken> choice = new ComboBox<>(FXCollections.observableArrayList(question.candidates()));
        choice.setConverter(Texts.converter(token -> token.accessor().substring(0, 8) + "  "
                + Texts.heading(token.token().description())));
        choice.setPromptText(Texts.get("batch.question.prompt"));
        choice.setAccessibleText(asked);
        choice.getStyleClass().add("question");
        choice.valueProperty().subscribe((before, token) -> {
            answer.accept(question.node().name(), token.accessor());
            replan.run();
        });
        return Notice.of(Tone.WARNING, asked, Texts.get("batch.question.text"), choice);
    }

    private Node waves() {
        GridPane grid = new GridPane(16, 8);
        grid.getColumnConstraints().addAll(new ColumnConstraints(94), new ColumnConstraints(260));
        int row = 0;
        for (int wave = 0; wave < plan.waves().size() && row < MOST_LISTED; wave++) {
            grid.add(Views.label(ProcedureRows.waveName(wave + 1), "strong"), 0, row);
            for (RotationPlan each : plan.waves().get(wave)) {
                grid.add(Views.label(Texts.heading(each.old().token().title())), 1, row);
                grid.add(Views.paragraph(HolderWords.ofDeliveries(each.deliveries()), "muted"), 2, row++);
            }
        }
        if (row < plan.plans().size()) {
            grid.add(Views.label(Texts.get("batch.more", plan.plans().size() - row), "muted"), 1, row);
        }
        grid.getChildren().forEach(cell -> GridPane.setValignment(cell, VPos.TOP));
        return Views.styled(grid, "phase");
    }
}
