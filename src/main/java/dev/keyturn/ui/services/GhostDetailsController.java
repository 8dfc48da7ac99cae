package dev.keyturn.ui.services;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ghost.Finding;
import dev.keyturn.ghost.Ghost;
import dev.keyturn.ghost.Repair;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Shows one registration's evidence, and the repairs that fit it. */
final class GhostDetailsController extends VBox {
    private final ViewContext desk;
    private final BiConsumer<Repair, String> repaired;
    private final Label title = Views.paragraph("", "panel-title");
    private final HBox actions = Views.unshrinkable(Views.row(8));
    private final VBox body = Views.styled(new VBox(10), "panel-body");

    GhostDetailsController(ViewContext desk, BiConsumer<Repair, String> repaired) {
        this.desk = desk;
        this.repaired = repaired;
        HBox header = Views.panelHeader(title, actions);
        header.setMinHeight(USE_PREF_SIZE);
        Node evidence = Views.spoken(Texts.get("services.evidence"), Views.reading(body));
        setVgrow(evidence, Priority.ALWAYS);
        setMinHeight(170);
        getStyleClass().add("panel");
        getChildren().addAll(header, evidence);
    }

    void show(@Nullable Finding row) {
        setVisible(row != null);
        List<Node> parts = body.getChildren();
        parts.clear();
        if (row == null) {
            return;
        }
        title.setText(Texts.get("services.where", Texts.heading(FindingTexts.name(row)), Texts.heading(row.node())));
        actions.getChildren()
                .setAll(Stream.of(Repair.Action.values())
                        .filter(row::offers)
                        .map(action -> button(row, action))
                        .toList());
        if (!row.outcome().isEmpty()) {
            parts.add(Notice.of(Tone.SUCCESS, PlainText.line(row.outcome()), ""));
        }
        Ghost ghost = row.ghost();
        if (row.mended() != null) {
            return;
        }
        if (ghost == null) {
            parts.add(
                    Views.bullets(List.of(Texts.get(row.agentDown() ? "services.down.text" : "services.sound.text"))));
            return;
        }
        parts.add(Views.paragraph(Texts.of("ghost.text", ghost.kind()), "strong"));
        parts.add(Views.bullets(ghost.evidence()));
        if (!ghost.uncheckedNodes().isEmpty() && !row.quarantined()) {
            String nodes = PlainText.line(String.join(", ", ghost.uncheckedNodes()));
            parts.add(Notice.of(Tone.WARNING, Texts.get("services.esm", nodes), ""));
        }
    }

    private Button button(Finding row, Repair.Action action) {
        Button button = Views.button(
                Texts.of("repair", action) + "\u2026", () -> new RepairController(desk, row, action, repaired).open());
        button.setId(action.word());
        if (row.isUsualRemedy(action)) {
            button.getStyleClass().add(Styles.ACCENT);
        }
        return button;
    }
}
