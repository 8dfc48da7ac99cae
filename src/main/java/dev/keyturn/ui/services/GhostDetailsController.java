package dev.keyturn.ui.services;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.ghost.Ghost;
import dev.keyturn.ghost.Repair;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Shows one registration's evidence, and the repairs that fit it. */
final class GhostDetailsController {
    private final ViewContext desk;
    private final BiConsumer<Repair, String> repaired;
    private final Region root;

    @FXML
    private Label title;

    @FXML
    private HBox actions;

    @FXML
    private VBox body;

    GhostDetailsController(ViewContext desk, BiConsumer<Repair, String> repaired) {
        this.desk = desk;
        this.repaired = repaired;
        this.root = Views.load(this, "ghost-details.fxml");
    }

    Region root() {
        return root;
    }

    void show(@Nullable ServiceRow row) {
        root.setVisible(row != null);
        body.getChildren().clear();
        if (row == null) {
            return;
        }
        title.setText(Texts.get("services.where", Texts.heading(row.name()), Texts.heading(row.node())));
        actions.getChildren()
                .setAll(Stream.of(Repair.Action.values())
                        .filter(row::offers)
                        .map(action -> button(row, action))
                        .toList());
        if (!row.outcome().isEmpty()) {
            body.getChildren().add(Notice.of(Tone.SUCCESS, PlainText.line(row.outcome()), ""));
        }
        Ghost ghost = row.ghost();
        if (row.mended() != null) {
            return;
        }
        if (ghost != null) {
            body.getChildren().add(Views.paragraph(Texts.of("ghost.text", ghost.kind()), "strong"));
        }
        body.getChildren().add(Views.bullets(row.evidence()));
        if (ghost != null && !ghost.uncheckedNodes().isEmpty() && !row.quarantined()) {
            body.getChildren()
                    .add(Notice.of(
                            Tone.WARNING,
                            Texts.get("services.esm", PlainText.line(String.join(", ", ghost.uncheckedNodes()))),
                            ""));
        }
    }

    private Button button(ServiceRow row, Repair.Action action) {
        Button button = Views.button(
                Texts.of("repair", action) + "\u2026", () -> RepairController.open(desk, row, action, repaired));
        button.setId(action.word());
        if (row.ghost() != null && row.ghost().remedy().equals(Optional.of(action))) {
            button.getStyleClass().add(Styles.ACCENT);
        }
        return button;
    }
}
