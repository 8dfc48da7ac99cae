package dev.keyturn.ui.connect;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.saved.AgentAddress;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.client.ConsulEnvironment;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.control.TitledPane;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import org.jspecify.annotations.Nullable;

/** Adds the tokens, client certificate and agent addresses of a Consul cluster to the connection dialog. */
public final class ConsulDialog extends ConnectionDialog<SavedConsul> {
    @FXML
    private PasswordField token;

    @FXML
    private TextField clientCertificate;

    @FXML
    private TextField clientKey;

    @FXML
    private PasswordField keyPassword;

    @FXML
    private CheckBox dropClientCertificate;

    @FXML
    private TextField agentPort;

    @FXML
    private TextField tokenCommand;

    @FXML
    private PasswordField agentToken;

    @FXML
    private CheckBox dropAgentToken;

    @FXML
    private TitledPane estate;

    @FXML
    private TextArea agentAddresses;

    @FXML
    private TitledPane more;

    private ConsulDialog(ViewContext desk, @Nullable SavedConsul editing) {
        super(desk, editing);
    }

    /** With no cluster to edit, a new one is added. */
    public static void open(ViewContext desk, @Nullable SavedConsul editing) {
        new ConsulDialog(desk, editing).open("connect.fxml");
    }

    @Override
    protected Node prepare() {
        // A text area would keep the Tab key, and with it the keyboard.
        agentAddresses.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.TAB) {
                key.consume();
                (key.isShiftDown() ? agentPort : dropClientCertificate.isVisible() ? dropClientCertificate : estate)
                        .requestFocus();
            }
        });
        Views.show(dropClientCertificate, editing != null && editing.clientCertificate() != null);
        Views.show(dropAgentToken, editing != null && editing.agentToken() != null);
        if (editing != null) {

            tokenCommand.setText(
                    editing.tokenCommand() == null ? "" : editing.tokenCommand().text());
            estate.setExpanded(editing.via() != null || editing.tokenCommand() != null);
            if (editing.agentToken() != null) {
                agentToken.setPromptText(Texts.get("connect.kept"));
            }
            if (!editing.token().isEmpty()) {
                token.setPromptText(Texts.get("connect.kept"));
            }

            agentPort.setText(Objects.toString(editing.agentPort(), ""));
            agentAddresses.setText(editing.agentAddresses().stream()
                    .map(AgentAddress::toString)
                    .collect(joining("\n")));
            if (editing.clientCertificate() != null) {
                clientCertificate.setPromptText(Texts.get("connect.kept"));
            }
        }
        return prepare("connect.ca.prompt", () -> CockroachDialog.open(desk, null));
    }

    @FXML
    private void importEnvironment() {
        ConsulEnvironment consul =
                new ConsulEnvironment(session.workspace.wiring().environment());
        job.start(
                consul::token,
                secret -> {
                    secret.ifPresent(found -> token.setText(found.reveal()));
                    Map<TextField, String> values = Map.of(
                            addresses,
                            consul.address(),
                            caFile,
                            consul.caPath(),
                            serverName,
                            consul.serverName(),
                            clientCertificate,
                            consul.clientCertificate(),
                            clientKey,
                            consul.clientKey());
                    values.forEach((field, value) -> field.setText(value.isEmpty() ? field.getText() : value));
                    more.setExpanded(
                            more.isExpanded() || !(consul.serverName() + consul.clientCertificate()).isEmpty());
                    boolean any = secret.isPresent() || values.values().stream().anyMatch(value -> !value.isEmpty());
                    result.show(
                            any ? Tone.INFO : Tone.WARNING,
                            Texts.get(any ? "connect.imported" : "connect.nothing"),
                            consul.asksToSkipVerification() ? Texts.get("connect.verifies") : "");
                },
                result::show);
    }

    @FXML
    @Override
    void test() {
        ConsulFields form = read();
        job.start(() -> session.workspace.clusters().test(form.cluster(), true), this::show, this::show);
    }

    @FXML
    private void save() {
        store(false);
    }

    private void store(boolean readOnly) {
        ConsulFields form = read();
        Clusters clusters = session.workspace.clusters();
        save(
                form::cluster,
                cluster -> {
                    if (editing == null) {
                        clusters.add(cluster, readOnly, cancellation);
                    } else {
                        clusters.update(editing, cluster, readOnly, cancellation);
                    }
                },
                saved -> {
                    if (editing == null && !readOnly && form.tokenCommand().isBlank()) {
                        desk.navigation().offerOwnTokens(saved);
                    }
                });
    }

    @FXML
    private void browseCertificate() {
        Views.browse(clientCertificate);
    }

    @FXML
    private void browseKey() {
        Views.browse(clientKey);
    }

    private ConsulFields read() {
        return new ConsulFields(
                editing,
                readShared(),
                Secret.of(token.getText()),
                clientCertificate.getText(),
                clientKey.getText(),
                Secret.of(keyPassword.getText()),
                dropClientCertificate.isSelected(),
                agentPort.getText(),
                agentAddresses.getText(),
                tokenCommand.getText(),
                Secret.of(agentToken.getText()),
                dropAgentToken.isSelected());
    }

    private void show(ConnectionReport report) {
        long verified =
                report.agents().stream().filter(agent -> agent.info() != null).count();
        List<NotChecked> problems = report.problems();
        String agents = Texts.get("connect.agents", verified, report.agents().size());
        String reached =
                Texts.get("connect.reached", PlainText.line(report.version()), PlainText.line(report.datacenter()));
        if (problems.isEmpty()) {
            result.show(Tone.SUCCESS, reached, agents + " " + Texts.get("connect.rights"));
        } else {
            result.show(Tone.WARNING, reached, agents, Views.lines(lines(problems)));
        }
        save.requestFocus();
    }

    @Override
    void show(KeyturnException failure) {
        if (failure.code() == ErrorCode.TOKEN_LACKS_ACL_WRITE) {
            result.show(failure, Views.button(Texts.get("connect.readonly"), () -> store(true), Styles.SMALL));
        } else {
            super.show(failure);
        }
        if (failure.code() == ErrorCode.WRONG_NAME
                || failure.code() == ErrorCode.CLIENT_CERTIFICATE_WANTED
                || failure.code() == ErrorCode.CLIENT_CERTIFICATE_REFUSED) {
            more.setExpanded(true);
        }
    }
}
