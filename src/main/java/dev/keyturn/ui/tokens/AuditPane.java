package dev.keyturn.ui.tokens;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.token.audit.AuditFinding;
import dev.keyturn.token.audit.TokenAudit;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.HolderPhrases;
import dev.keyturn.ui.common.Searchable;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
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
        super(desk, "tokens.mode.audit", "map.scanning");
        this.scanned = scanned;
        offerRefresh("audit.again");
    }

    @Override
    void enter() {
        if (!session.cluster.get().equals(audited)) {
            audited = "";
            cover();
            invite(Feather.CLIPBOARD, "audit.none", "audit.run");
        }
    }

    @Override
    void refresh() {
        audited = desk.cluster();
        super.refresh();
    }

    @Override
    Content<AuditFinding> read(String cluster) {
        TokenAudit.Report report = session.workspace.tokens().audit(cluster);
        Platform.runLater(scanned);
        String count = PlainText.count(report.findings().size(), "finding");
        String summary = Texts.get("audit.summary", count, PlainText.time(session.now()));
        return new Content<>(summary, Searchable.of(report.findings(), AuditPane::searchText), report.unchecked());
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
                HolderPhrases.sentence(
                                finding.message(),
                                Stream.ofNullable(finding.place()).toList()) + " " + Texts.sentence(finding.advice()),
                tone.badge(Texts.of("audit.severity", finding.severity())));
        Button button = Views.button(Texts.of("task", finding.task().action()), () -> open(finding), "row-action");
        button.setPrefWidth(160);
        return Views.append(row, Views.styled(button, "remedy-" + finding.code().word()));
    }

    @Override
    void open(AuditFinding finding) {
        TokenTask task = finding.task();
        if (task.action() == TokenTask.Action.REVOKE) {
            RevokeDialog.open(desk, requireNonNull(finding.token()));
        } else if (task.action() == TokenTask.Action.HIDE_KEY) {
            String cluster = desk.cluster();
            desk.inBackground(
                    () -> session.workspace.tokens().list(cluster).choose(AclToken.ANONYMOUS),
                    anonymous -> desk.navigation().begin(task, List.of(anonymous)));
        } else {
            desk.navigation().begin(task, Stream.ofNullable(finding.token()).toList());
        }
    }

    private static String titleOf(AuditFinding finding) {
        ListedToken token = finding.token();
        return Texts.of("audit", finding.code())
                + (token == null ? "" : ": " + Texts.heading(token.token().title()));
    }

    private static String searchText(AuditFinding finding) {
        String ofToken = finding.token() == null ? "" : finding.token().searchText();
        return String.join("\n", titleOf(finding), finding.code().word(), finding.message(), ofToken);
    }
}
