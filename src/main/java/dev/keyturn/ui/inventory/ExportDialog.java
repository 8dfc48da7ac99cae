package dev.keyturn.ui.inventory;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.export.ExportFormat;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;

/** Writes an inventory to a file, and asks before it replaces one. */
public final class ExportDialog {
    private final Inventory inventory;
    private final ComboBox<ExportFormat> format = Views.withId("export-format", new ComboBox<>());
    private final TextField path = new TextField();
    private final Notice result = new Notice();
    private final BackgroundTask job = new BackgroundTask();
    private String mayReplace = "";

    private ExportDialog(Inventory inventory) {
        this.inventory = inventory;
    }

    public static void open(ViewContext desk, Inventory inventory, ExportFormat first) {
        ExportDialog dialog = new ExportDialog(inventory);
        String title =
                Texts.get("export.title", PlainText.count(inventory.items().size(), "item"));
        desk.dialogs().ask(title, dialog.form(first), Texts.get("export.action"), Styles.ACCENT, dialog::save);
    }

    private VBox form(ExportFormat first) {

        format.setAccessibleText(Texts.get("export.format"));

        format.setMaxWidth(Double.MAX_VALUE);
        Views.choices(format, "format", List.of(ExportFormat.values())).setValue(first);
        path.setId("export-path");
        path.setAccessibleText(Texts.get("export.path"));
        path.setText(Form.inHome("keyturn-certificates." + first.extension()));
        format.valueProperty()
                .subscribe((before, now) -> path.setText(
                        path.getText().replaceFirst("\\." + before.extension() + "$", "." + now.extension())));
        HBox.setHgrow(path, Priority.ALWAYS);
        return new VBox(
                8,
                new Label(format.getAccessibleText()),
                format,
                new Label(path.getAccessibleText()),
                new HBox(8, path, Views.button(Texts.get("browse"), this::browse)),
                result);
    }

    private void browse() {
        if (Browse.fileToSave(path)) {
            mayReplace = path.getText();
        }
    }

    private void save(Dialogs.Handle dialog) {
        String typed = path.getText().strip();
        ExportFormat chosen = format.getValue();
        boolean replace = typed.equals(mayReplace);
        job.start(
                () -> {
                    if (typed.isEmpty()) {
                        throw new BadInputException(Texts.get("export.unnamed"), "");
                    }
                    Path file = InputFiles.path(typed);
                    boolean free = replace || !Files.isRegularFile(file);
                    if (free) {
                        chosen.save(inventory, file);
                    }
                    return free;
                },
                saved -> {
                    if (saved) {
                        dialog.close();
                    } else {
                        mayReplace = typed;
                        result.show(Tone.WARNING, Texts.get("export.exists"), "");
                    }
                },
                result::show);
    }
}
