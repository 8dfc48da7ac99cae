package dev.keyturn.ui.overview;

import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.util.Comparator;
import java.util.List;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** One thing that needs the administrator, with the button that begins its remedy. */
record Concern(Tone tone, String word, String title, String text, String action, Runnable remedy) {
    static final Comparator<Concern> WORST_FIRST =
            Comparator.comparing(each -> List.of(Tone.DANGER, Tone.WARNING, Tone.INFO, Tone.NEUTRAL, Tone.SUCCESS)
                    .indexOf(each.tone));

    /** One with no action has no button. */
    Node draw() {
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
        return row;
    }
}
