package dev.keyturn.ui.connect;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.AgentAddress;
import dev.keyturn.cluster.ConnectionReport;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.consul.ConsulEnvironment;
import dev.keyturn.net.ConnectionException;
import dev.keyturn.net.Endpoint;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Job;
import dev.keyturn.ui.common.Navigation;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.control.TitledPane;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/** Adds a cluster or edits one, with a test that names what is wrong. */
public final class ConnectController {
    private final Session session;
    private final Navigation navigation;
    private final @Nullable SavedCluster editing;
    private final Job job = new Job();
    private final Cancellation cancellation = new Cancellation();
    private Dialogs.Handle dialog = () -> {};

    @FXML
    private Label title;

    @FXML
    private TextField name;

    @FXML
    private TextField addresses;

    @FXML
    private PasswordField token;

    @FXML
    private CaField caFile;

    @FXML
    private TextField serverName;

    @FXML
    private TextField clientCertificate;

    @FXML
    private TextField clientKey;

    @FXML
    private PasswordField keyPassword;

    @FXML
    private Button otherKind;

    @FXML
    private CheckBox dropClientCertificate;

    @FXML
    private TextField agentPort;

    @FXML
    private TextField via;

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

    @FXML
    private Notice result;

    @FXML
    private ProgressIndicator working;

    @FXML
    private Button test;

    @FXML
    private Button save;

    private ConnectController(Desk desk, @Nullable SavedCluster editing) {
        this.session = desk.session();
        this.navigation = desk.navigation();
        this.editing = editing;
    }

    /** With no cluster to edit, a new one is added. */
    public static void open(Desk desk, @Nullable SavedCluster editing) {
        ConnectController controller = new ConnectController(desk, editing);
        Region card = Views.load(controller, "connect.fxml");
        Views.show(controller.otherKind, editing == null);
        controller.otherKind.setOnAction(event -> {
            controller.cancel();
            CockroachController.open(desk, null);
        });
        controller.dialog =
                desk.dialogs().open(card, editing == null ? controller.name : controller.addresses, controller::cancel);
    }

    @FXML
    private void initialize() {
        // A text area would keep the Tab key, and with it the keyboard.
        agentAddresses.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.TAB) {
                key.consume();
                (key.isShiftDown() ? agentPort : dropClientCertificate.isVisible() ? dropClientCertificate : estate)
                        .requestFocus();
            }
        });
        working.visibleProperty().bind(job.running());
        test.disableProperty().bind(job.running());
        save.disableProperty().bind(job.running());
        caFile.ask(Texts.get(editing == null || editing.caPem().isEmpty() ? "connect.ca.prompt" : "connect.kept"));
        Views.show(dropClientCertificate, editing != null && editing.clientCertificate() != null);
        Views.show(dropAgentToken, editing != null && editing.agentToken() != null);
        if (editing != null) {
            via.setText(requireNonNullElse(editing.via(), ""));
            tokenCommand.setText(
                    editing.tokenCommand() == null ? "" : editing.tokenCommand().text());
            estate.setExpanded(editing.via() != null || editing.tokenCommand() != null);
            if (editing.agentToken() != null) {
                agentToken.setPromptText(Texts.get("connect.kept"));
            }
            title.setText(Texts.get("connect.edit", editing.name()));
            name.setText(editing.name());
            name.setDisable(true);
            addresses.setText(
                    editing.addresses().stream().map(Endpoint::toString).collect(joining(", ")));
            if (!editing.token().isEmpty()) {
                token.setPromptText(Texts.get("connect.kept"));
            }
            serverName.setText(requireNonNullElse(editing.serverName(), ""));
            agentPort.setText(Objects.toString(editing.agentPort(), ""));
            agentAddresses.setText(editing.agentAddresses().stream()
                    .map(AgentAddress::toString)
                    .collect(joining("\n")));
            if (editing.clientCertificate() != null) {
                clientCertificate.setPromptText(Texts.get("connect.kept"));
            }
        }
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
    private void test() {
        ConnectModel form = read();
        leaveButtons();
        job.start(() -> session.workspace.clusters().test(form.cluster(), true), this::show, this::show);
    }

    @FXML
    private void save() {
        store(false);
    }

    private void store(boolean readOnly) {
        ConnectModel form = read();
        leaveButtons();
        job.start(
                () -> {
                    SavedCluster cluster = form.cluster();
                    if (editing == null) {
                        session.workspace.clusters().add(cluster, readOnly, cancellation);
                    } else {
                        session.workspace.clusters().update(editing, cluster, readOnly, cancellation);
                    }
                    return cluster.name();
                },
                saved -> session.reload(() -> {
                    dialog.close();
                    session.choose(saved);
                    if (editing == null && !readOnly && form.tokenCommand().isBlank()) {
                        navigation.offerOwnTokens(saved);
                    }
                }),
                this::show);
    }

    @FXML
    private void cancel() {
        cancellation.cancel();
        job.cancel();
        dialog.close();
    }

    @FXML
    private void browseCa() {
        Views.browse(caFile);
    }

    @FXML
    private void browseCertificate() {
        Views.browse(clientCertificate);
    }

    @FXML
    private void browseKey() {
        Views.browse(clientKey);
    }

    /** A button that is disabled while it works would pass the focus, and the next Enter, to Cancel. */
    private void leaveButtons() {
        result.clear();
        if (test.isFocused() || save.isFocused()) {
            title.requestFocus();
        }
    }

    private ConnectModel read() {
        return new ConnectModel(
                editing,
                name.getText(),
                addresses.getText(),
                Secret.of(token.getText()),
                caFile.getText(),
                caFile.accepted(),
                serverName.getText(),
                clientCertificate.getText(),
                clientKey.getText(),
                Secret.of(keyPassword.getText()),
                dropClientCertificate.isSelected(),
                agentPort.getText(),
                agentAddresses.getText(),
                via.getText(),
                tokenCommand.getText(),
                Secret.of(agentToken.getText()),
                dropAgentToken.isSelected());
    }

    private void show(ConnectionReport report) {
        long verified =
                report.agents().stream().filter(agent -> agent.info() != null).count();
        List<Unchecked> problems = report.problems();
        String agents = Texts.get("connect.agents", verified, report.agents().size());
        String reached =
                Texts.get("connect.reached", PlainText.line(report.version()), PlainText.line(report.datacenter()));
        if (problems.isEmpty()) {
            result.show(Tone.SUCCESS, reached, agents + " " + Texts.get("connect.rights"));
        } else {
            result.show(
                    Tone.WARNING,
                    reached,
                    agents,
                    Views.lines(problems.stream()
                            .map(problem -> PlainText.line(problem.source()) + ": " + Texts.sentence(problem.message()))
                            .toList()));
        }
        save.requestFocus();
    }

    private void show(KeyturnException failure) {
        Optional<Button> offer = caFile.offer(failure, this::test);
        if (offer.isPresent()) {
            result.show(failure, offer.get());
        } else if (failure.code().equals(ConnectionReport.LACKS_ACL_WRITE)) {
            result.show(failure, Views.button(Texts.get("connect.readonly"), () -> store(true), Styles.SMALL));
        } else {
            result.show(failure);
        }
        if (failure.code().equals(ConnectionException.WRONG_NAME)
                || failure.code().startsWith("client-certificate")) {
            more.setExpanded(true);
        }
    }
}
