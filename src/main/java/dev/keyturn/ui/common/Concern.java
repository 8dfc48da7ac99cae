package dev.keyturn.ui.common;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.List;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** One thing that needs the administrator, with the button that begins its remedy. */
public record Concern(Tone tone, String word, String title, String text, String action, Runnable remedy) {
    public static final Comparator<Concern> WORST_FIRST =
            Comparator.comparing(each -> List.of(Tone.DANGER, Tone.WARNING, Tone.INFO, Tone.NEUTRAL, Tone.SUCCESS)
                    .indexOf(each.tone));

    /** Returns a panel of rows or, if there is none, with the text under the key. */
    public static Node panel(String title, List<? extends Node> rows, String emptyKey, Node... actions) {
        VBox panel = Views.styled(new VBox(Views.panelHeader(title, actions)), "panel");
        panel.getChildren().addAll(rows);
        if (rows.isEmpty()) {
            panel.getChildren().add(Views.paragraph(Texts.get(emptyKey), "muted", "panel-body"));
        }
        return panel;
    }

    /** One with no action has no button but the further ones, each of which is named after the row. */
    public Node draw(Button... further) {
        HBox lead = Views.row(0, tone.badge(word));
        lead.setMinWidth(135);
        HBox row = new HBox(lead, Views.growing(new VBox(1, Views.paragraph(title), Views.paragraph(text, "muted"))));
        row.getStyleClass().add("overview-row");
        if (!action.isEmpty()) {
            Button button = Views.button(action, remedy, "row-action", "first-action");
            button.setAccessibleText(action + ": " + word + ", " + title);
            button.setUserData(action + title);
            row.getChildren().add(button);
        }
        for (Button each : further) {
            each.setAccessibleText(requireNonNullElse(each.getAccessibleText(), each.getText()) + ": " + title);
            row.getChildren().add(Views.styled(each, "row-action"));
        }
        return row;
    }
}
