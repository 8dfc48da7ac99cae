package dev.keyturn.ui.shell;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Release;
import dev.keyturn.store.file.StateFolder;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.geometry.VPos;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.image.ImageView;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Shows the About box, and the list of shortcuts. */
final class HelpDialogs {
    private HelpDialogs() {}

    static void about(ViewContext desk) {
        StateFolder folder = desk.workspace().wiring().folder();
        Path notices = Path.of(System.getProperty("java.home"), "THIRD-PARTY-NOTICES.txt");
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put(Texts.get("about.version"), Release.version());
        facts.put(
                Texts.get("about.runtime"),
                Texts.get(
                        "about.runtime.text",
                        Runtime.version(),
                        System.getProperty("javafx.version"),
                        System.getProperty("os.name"),
                        System.getProperty("os.arch")));
        facts.put(Texts.get("about.preferences"), folder.preferences().toString());
        facts.put(Texts.get("about.log"), folder.log().toString());
        if (Files.exists(notices)) {
            facts.put(Texts.get("about.notices"), notices.toString());
        }
        ImageView logo = new ImageView(Views.icon());
        logo.setFitWidth(56);
        logo.setFitHeight(56);
        HBox head = Views.row(14, logo, Views.paragraph(Texts.get("about.text")));
        String text = facts.entrySet().stream()
                .map(fact -> fact.getKey() + ": " + fact.getValue() + "\n")
                .collect(joining());
        Button copy = SecretClipboard.button("about.copy", Feather.COPY, () -> text, "row-action");
        VBox body = new VBox(16, head, grid(facts, 90), copy);
        body.setPrefWidth(600);
        desk.dialogs().tell(Texts.get("menu.about"), body, () -> {});
    }

    static void shortcuts(ViewContext desk, List<Action> actions) {
        Map<String, String> anywhere = new LinkedHashMap<>();
        actions.stream()
                .filter(action -> action.keys() != null)
                .forEach(action ->
                        anywhere.put(action.keysInWords(), action.text().replace("\u2026", "")));
        Map<String, String> inViews = new LinkedHashMap<>();
        Stream.of("open", "menu", "select", "timeline", "zoom", "marker", "tick", "close")
                .forEach(key -> inViews.put(Texts.get("keys." + key), Texts.get("keys." + key + ".text")));
        HBox body = new HBox(24, grid(anywhere, 100), grid(inViews, 100));
        body.getChildren().forEach(half -> ((Region) half).setPrefWidth(370));
        body.setPrefWidth(800);
        desk.dialogs().tell(Texts.get("menu.shortcuts"), body, () -> {});
    }

    private static GridPane grid(Map<String, String> rows, double first) {
        GridPane grid = new GridPane(10, 7);
        grid.getColumnConstraints().add(new ColumnConstraints(first));
        rows.forEach((name, value) -> {
            Label label = Views.paragraph(name, "muted");
            GridPane.setValignment(label, VPos.TOP);
            grid.addRow(grid.getRowCount(), label, Views.paragraph(PlainText.line(value)));
        });
        return grid;
    }
}
