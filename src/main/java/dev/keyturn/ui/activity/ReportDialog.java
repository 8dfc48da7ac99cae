package dev.keyturn.ui.activity;

import dev.keyturn.activity.Evidence;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.report.Report;
import dev.keyturn.report.ReportFormat;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;

/** Writes the report for an auditor to a file, and asks before it replaces one. */
public final class ReportDialog {
    private final ViewContext desk;
    private final Form form;
    private final TextField since;
    private final ComboBox<ReportFormat> format;
    private final TextField path;
    private String mayReplace = "";

    private ReportDialog(ViewContext desk) {
        this.desk = desk;
        form = new Form(desk, Views.paragraph(Texts.get("report.text")));
        since = form.text("report.since", Durations.format(Evidence.KEPT_FOR));
        format = form.choice("report.format", List.of(ReportFormat.values()));
        path = form.path("report.path", Form.inHome("keyturn-report.html"), field -> {
            if (Browse.fileToSave(field)) {
                mayReplace = field.getText();
            }
        });
        format.setValue(ReportFormat.HTML);
        format.valueProperty()
                .subscribe((before, now) ->
                        path.setText(path.getText().replaceFirst("\\." + before.word() + "$", "." + now.word())));
    }

    public static void open(ViewContext desk) {
        ReportDialog dialog = new ReportDialog(desk);
        dialog.form.open(Texts.get("report.title"), "report.action", dialog::write);
    }

    private void write() {
        Instant from =
                Durations.parseTimeOrAge(Form.required(since), desk.session().now());
        String typed = Form.required(path);
        Path file = InputFiles.path(typed);
        if (Files.exists(file) && !typed.equals(mayReplace)) {
            mayReplace = typed;
            form.result.show(Tone.WARNING, Texts.get("report.exists"), "");
            return;
        }
        ReportFormat chosen = format.getValue();
        form.send(
                () -> {
                    Report report = desk.workspace().report(null, from, Cancellation.never());
                    OutputFolder.save(file, out -> chosen.write(report, out));
                    return report;
                },
                report -> desk.dialogs()
                        .tell(
                                Texts.get("report.written"),
                                new VBox(
                                        12,
                                        Views.paragraph(PlainText.line(typed), "mono"),
                                        Notice.ofUnchecked(report.unchecked())),
                                () -> {}));
    }
}
