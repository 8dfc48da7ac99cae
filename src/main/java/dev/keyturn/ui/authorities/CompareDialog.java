package dev.keyturn.ui.authorities;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.pki.x509.CertDetails;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Sheet;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.ItemTexts;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;

/** Shows two certificates side by side, with each field that differs marked. */
final class CompareDialog extends Sheet {
    CompareDialog() {
        super("", 980);
    }

    void open(Dialogs dialogs, InventoryItem first, InventoryItem second) {
        Map<String, String> left = CertDetails.of(first.certificate().orElseThrow());
        Map<String, String> right = CertDetails.of(second.certificate().orElseThrow());
        VBox rows = new VBox(row("", ItemTexts.distinct(first), ItemTexts.distinct(second), "strong"));
        List<String> fields = Stream.concat(left.keySet().stream(), right.keySet().stream())
                .distinct()
                .toList();
        int differing = 0;
        for (String field : fields) {
            String one = left.getOrDefault(field, "\u2013");
            String other = right.getOrDefault(field, "\u2013");
            HBox row = row(one.equals(other) ? field : "\u2260 " + field, one, other);
            if (!one.equals(other)) {
                row.getStyleClass().add("differs");
                differing++;
            }
            rows.getChildren().add(row);
        }
        ScrollPane scrolling = Views.reading(rows);
        setVgrow(scrolling, Priority.ALWAYS);
        title.setText(Texts.get("compare.title", differing, fields.size()));
        setAccessibleText(title.getText());
        maxHeightProperty().bind(rows.heightProperty().add(130));
        Button close = Views.button(Texts.get("close"), this::close);
        footer.getChildren().add(close);
        open(dialogs, close, close, scrolling);
    }

    private static HBox row(String field, String one, String other, String... styles) {
        Label name = Views.paragraph(field, "muted");
        name.setMinWidth(160);
        name.setPrefWidth(160);
        HBox row = new HBox(name);
        for (String value : List.of(one, other)) {
            Label label = Views.growing(Views.paragraph(PlainText.shorten(PlainText.line(value), 4000), styles));
            label.setPrefWidth(360);
            row.getChildren().add(label);
        }
        return Views.styled(row, "compared");
    }
}
