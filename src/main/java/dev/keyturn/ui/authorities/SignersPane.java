package dev.keyturn.ui.authorities;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.inventory.ScanHeader;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Lists the CAs that Keyturn can sign with. */
final class SignersPane extends VBox {
    private final Session session;
    private final SignerDialogs dialogs;
    private final ObservableValue<String> search;
    private final ListView<Row> list = Views.list("signers", this::draw);
    private final Placeholder state = new Placeholder();
    private final BackgroundTask reading = new BackgroundTask();

    private record Row(Authority authority, Cert certificate, Instant end, List<String> trusting) {
        boolean has(String words) {
            String text = certificate.name() + " " + certificate.sha256() + " " + trusting;
            return text.toLowerCase(Locale.ROOT).contains(words);
        }
    }

    SignersPane(ViewContext desk, ObservableValue<String> search) {
        super(12);
        Notice outcome = new Notice();
        this.session = desk.session();
        this.dialogs = new SignerDialogs(desk, outcome);
        this.search = search;
        Label text = Views.growing(Views.paragraph(Texts.get("signers.text"), "muted"));
        HBox header = new HBox(
                text,
                Views.button(Texts.get("signers.create"), dialogs::create),
                Views.button(Texts.get("signers.import"), () -> ImportDialog.open(desk, () -> {}), Styles.ACCENT));
        header.getStyleClass().add("page-header");

        StackPane body = new StackPane(list, state);
        setVgrow(body, Priority.ALWAYS);
        getChildren().addAll(header, outcome, body);
        Views.onChange(this::refill, session.signers, session.clusters, search);
        refill();
    }

    private void refill() {
        List<Authority> all = session.signers.get();
        String words = search.getValue().strip().toLowerCase(Locale.ROOT);
        Supplier<List<Row>> read =
                () -> all.stream().map(this::row).filter(row -> row.has(words)).toList();
        reading.start(read, rows -> show(rows, !all.isEmpty()), failure -> state.failed(failure, this::refill));
    }

    private Row row(Authority authority) {
        List<String> trusting = session.workspace.signers().trusting(authority);
        return new Row(authority, authority.certificate(), authority.end(), trusting);
    }

    private void show(List<Row> rows, boolean anySaved) {
        list.getItems().setAll(rows);
        list.setVisible(!rows.isEmpty());
        if (!rows.isEmpty()) {
            state.hide();
        } else if (anySaved) {
            ScanHeader.explainNoMatch(state);
        } else {
            state.empty(Feather.EDIT_3, "signers.none");
        }
    }

    private Region draw(Row row) {
        boolean keyed = row.authority.keyPem() != null;
        String name = PlainText.line(row.certificate.name());
        Label badge = row.end.isBefore(session.now())
                ? Tone.DANGER.badge(Texts.get("signers.expired"))
                : Tone.NEUTRAL.badge(
                        Texts.get(keyed ? "signers.by.key" : "signers.by.command"),
                        keyed ? Feather.KEY : Feather.TERMINAL);
        String trusting = row.trusting.isEmpty()
                ? Texts.get("signers.untrusted")
                : Texts.get("signers.trusted", PlainText.few(row.trusting));
        String facts = Texts.get("signers.facts", session.when(row.end), trusting);
        VBox text = new VBox(
                4,
                new HBox(8, Views.label(name, "strong"), badge),
                Views.label(facts, "muted"),
                Views.label(row.certificate.sha256(), "mono", "muted"));
        text.setMinWidth(0);
        Button backUp = Views.button(Texts.get("signers.backup"), () -> dialogs.backUp(row.authority), "row-action");
        Views.show(backUp, keyed);
        Button issue = Views.button(Texts.get("signers.issue"), () -> dialogs.issue(row.authority), "row-action");
        Button remove = Views.button(Texts.get("settings.remove"), () -> dialogs.remove(row.authority), "row-action");
        HBox box = Views.row(8, Views.growing(text), issue, backUp, remove);
        return Views.spoken(name + ". " + badge.getText() + ". " + facts, box);
    }
}
