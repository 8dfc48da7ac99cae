package dev.keyturn.ui.join;

import static java.util.Objects.requireNonNull;

import dev.keyturn.app.JoinListenerSupervisor;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinToken;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Stepper;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** One join token: how far its node has come, and what to do next. */
final class TokenPane extends VBox {
    private static final String MASK = "kt1_" + "\u2022".repeat(32);

    private final ViewContext desk;

    private @Nullable JoinRecord token;
    private @Nullable Secret text;

    @FXML
    private Stepper stages;

    @FXML
    private VBox notices;

    @FXML
    private Notice outcome;

    @FXML
    private VBox instructions;

    @FXML
    private Label command;

    @FXML
    private TextField folder;

    @FXML
    private Button copyCommand;

    @FXML
    private Button copyToken;

    @FXML
    private GridPane facts;

    @FXML
    private HBox footer;

    @FXML
    private Button script;

    @FXML
    private Button signRequest;

    TokenPane(ViewContext desk) {
        this.desk = desk;
        Views.loadInto(this, "token.fxml");
        folder.textProperty()
                .subscribe(typed ->
                        command.setText(JoinToken.command(MASK, folder()).strip()));
    }

    /** The token's text is known only if this window made it. */
    void show(JoinRecord shown, @Nullable Secret known, JoinListenerSupervisor.Status status) {
        if (token == null || !token.id().equals(shown.id())) {
            folder.setText(shown.terms().kind().usualFolder());
            outcome.clear();
        }
        token = shown;
        text = known;
        Instant now = desk.session().now();
        JoinRecord.State state = shown.state(now);
        boolean open = state == JoinRecord.State.OPEN;

        List<JoinRecord.Stage> all = List.of(JoinRecord.Stage.values());
        stages.show(
                all.stream().map(stage -> stageName(shown, stage)).toList(),
                shown.stage() == JoinRecord.Stage.JOINED ? all.size() : all.indexOf(shown.stage()));
        if (!open && (instructions.isFocusWithin() || script.isFocused() || signRequest.isFocused())) {
            // It would pass from the vanishing button to Revoke.
            requestFocus();
        }
        Views.show(stages, open || shown.use() != null);
        Views.show(instructions, open && known != null);
        Views.show(script, open);
        Views.show(
                signRequest,
                open
                        || (shown.use() != null
                                && shown.use().from().equals(JoinRecord.Use.BY_FILE)
                                && shown.isAwaited(now)));
        Views.show(footer, open || state == JoinRecord.State.USED);
        notices.getChildren().setAll(noticesOf(shown, open, status));
        Views.show(notices, !notices.getChildren().isEmpty());
        showFacts(shown);
    }

    static String stageName(JoinRecord token, JoinRecord.Stage stage) {
        return stage == JoinRecord.Stage.ISSUED && !token.terms().kind().hasCertificate()
                ? Texts.get("join.stage.settings")
                : Texts.of("join.stage", stage);
    }

    private List<Notice> noticesOf(JoinRecord shown, boolean open, JoinListenerSupervisor.Status status) {
        List<Notice> all = new ArrayList<>();
        KeyturnException deaf = Optional.ofNullable(
                        status.ports().get(shown.request().address()))
                .map(JoinListenerSupervisor.Port::failure)
                .orElse(null);
        KeyturnException trouble = status.troubles().get(shown.id());
        if (open && deaf != null) {
            all.add(Notice.of(
                    Tone.DANGER,
                    Texts.get("join.deaf", shown.request().address().authority()),
                    Texts.sentence(deaf.messageAndHint())));
        }
        if (trouble != null && shown.stage() != JoinRecord.Stage.JOINED) {
            boolean rejected = trouble instanceof RejectionException;
            if (rejected || shown.stage() == JoinRecord.Stage.WAITING) {
                String message = Texts.get("join.trouble", Texts.sentence(trouble.getMessage()));
                all.add(Notice.of(Tone.WARNING, message, rejected ? "" : Texts.sentence(trouble.hint())));
            } else {
                all.add(Notice.of(
                        Tone.WARNING, Texts.get("join.unconfirmed"), Texts.sentence(trouble.messageAndHint())));
            }
        }
        JoinRecord.Arrival arrival = shown.arrival();
        if (shown.revoked() != null && shown.use() != null) {
            all.add(Notice.of(Tone.WARNING, Texts.get("join.stays"), Texts.sentence(shown.whatStays())));
        } else if (arrival != null) {
            all.add(Notice.of(Tone.SUCCESS, Texts.get("join.joined.text", PlainText.line(arrival.node())), ""));
        } else if (shown.stage() == JoinRecord.Stage.ISSUED) {
            boolean noLogin = desk.session()
                    .chosenCluster()
                    .filter(cluster -> cluster.match(consul -> false, SavedCockroach::lacksCredential))
                    .isPresent();
            all.add(Notice.of(Tone.INFO, Texts.get(noLogin ? "join.issued.nologin" : "join.issued.text"), ""));
        }
        if (open && text == null) {
            all.add(Notice.of(Tone.INFO, Texts.get("join.gone"), Texts.get("join.gone.text")));
        }
        if (open) {
            shown.terms().warnings().forEach(warning -> all.add(Notice.of(Tone.WARNING, PlainText.line(warning), "")));
        }
        return all;
    }

    private void showFacts(JoinRecord shown) {
        facts.getChildren().clear();
        Session session = desk.session();
        JoinRecord.Use use = shown.use();
        fact("names", String.join(", ", shown.terms().profile().names()));
        fact("created", session.when(shown.created()));
        if (use != null) {
            fact("used", Texts.get("join.fact.used.text", session.when(use.time()), use.from()));
        } else if (shown.revoked() == null) {
            fact("expires", session.when(shown.expires()));
        }
        Optional.ofNullable(shown.revoked()).ifPresent(time -> fact("revoked", session.when(time)));
        shown.certificate().ifPresent(leaf -> fact("certificate", session.when(leaf.notAfter())));
        Optional.ofNullable(use)
                .map(JoinRecord.Use::accessor)
                .ifPresent(accessor -> fact("accessor", accessor, "mono"));
    }

    private void fact(String name, String words, String... styles) {
        Label label = Views.label(Texts.get("join.fact." + name), "muted");
        facts.addRow(facts.getChildren().size() / 2, label, Views.paragraph(words, styles));
    }

    private String folder() {
        return folder.getText().isBlank() ? "." : folder.getText().strip();
    }

    @FXML
    private void copyCommand() {
        desk.session()
                .clipboard
                .copy(Secret.of(JoinToken.command(requireNonNull(text).reveal(), folder())), copyCommand);
    }

    @FXML
    private void copyToken() {
        desk.session().clipboard.copy(requireNonNull(text), copyToken);
    }

    @FXML
    private void script() {
        actions().showScript(folder());
    }

    @FXML
    private void sign() {
        actions().sign(folder(), outcome);
    }

    @FXML
    private void revoke() {
        actions().revoke();
    }

    private TokenActions actions() {
        return new TokenActions(desk, requireNonNull(token));
    }
}
