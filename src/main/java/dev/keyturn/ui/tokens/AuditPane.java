package dev.keyturn.ui.tokens;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.token.audit.AuditFinding;
import dev.keyturn.token.audit.TokenAudit;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.kordamp.ikonli.feather.Feather;

/** Shows what a security review would say, each finding with the button that begins its remedy. */
final class AuditPane extends ListPane<AuditFinding> {
    private final Runnable scanned;
    private String audited = "";

    AuditPane(ViewContext desk, Runnable scanned) {
        super(desk, "tokens.mode.audit");
        this.scanned = scanned;
        addToHeader(Views.button(Texts.get("audit.again"), this::refresh));
    }

    @Override
    void enter() {
        if (!session.cluster.get().equals(audited)) {
            audited = "";
            cover();
            state.empty(
                    Feather.CLIPBOARD,
                    Texts.get("audit.none"),
                    Texts.get("audit.none.text"),
                    Views.button(Texts.get("audit.run"), this::refresh, Styles.ACCENT));
        }
    }

    @Override
    void refresh() {
        String cluster = session.cluster.get();
        audited = cluster;
        load(
                Texts.get("map.scanning", cluster),
                () -> {
                    TokenAudit.Report report = session.workspace.tokens().audit(cluster);
                    Platform.runLater(scanned);
                    return Optional.of(new Content<>(
                            Texts.get(
                                    "audit.summary",
                                    PlainText.count(report.findings().size(), "finding"),
                                    PlainText.time(session.now())),
                            report.findings(),
                            report.unchecked()));
                },
                () -> {});
    }

    @Override
    Region draw(AuditFinding finding) {
        Tone tone = switch (finding.severity()) {
            case CRITICAL -> Tone.DANGER;
            case WARNING -> Tone.WARNING;
            case INFO -> Tone.INFO;
        };
        HBox row = row(
                Views.paragraph(titleOf(finding), "strong"),
                Texts.sentence(finding.message()) + " " + Texts.sentence(finding.advice()),
                tone.badge(Texts.of("audit.severity", finding.severity())));
        TokenTask task = finding.task();
        if (task != null) {
            Button button = Views.button(
                    Texts.of("task", task.action()),
                    () -> open(finding),
                    "row-action",
                    "remedy-" + finding.code().word());
            button.setPrefWidth(160);
            row.getChildren().add(button);
        }
        return row;
    }

    @Override
    String searchText(AuditFinding finding) {
        return String.join(
                "\n",
                titleOf(finding),
                finding.code().word(),
                finding.message(),
                finding.token() == null ? "" : finding.token().searchText());
    }

    @Override
    void open(AuditFinding finding) {
        TokenTask task = finding.task();
        if (task != null) {
            desk.navigation().begin(task, Stream.ofNullable(finding.token()).toList());
        }
    }

    private static String titleOf(AuditFinding finding) {
        ListedToken token = finding.token();
        return Texts.of("audit", finding.code())
                + (token == null ? "" : ": " + Texts.heading(token.token().title()));
    }
}
