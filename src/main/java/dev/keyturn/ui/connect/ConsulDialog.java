package dev.keyturn.ui.connect;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.saved.AgentAddress;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.client.ConsulEnvironment;
import dev.keyturn.consul.client.TokenText;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Keyboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.geometry.Insets;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.PasswordField;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.control.TitledPane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** Adds the tokens, client certificate and agent addresses of a Consul cluster to the connection dialog. */
public final class ConsulDialog extends ConnectionDialog<SavedConsul> {
    private final PasswordField token = Views.withId("token", server.password("connect.token"));
    private final TextField clientCertificate = tls.text("connect.certificate");
    private final TextField clientKey = Views.growing(Views.prompted("connect.key", new TextField()));
    private final PasswordField keyPassword = tls.password("connect.password");
    private final TextField agentPort = tls.text("connect.port");
    private final TextArea agentAddresses = tls.add("connect.overrides", Views.styled(new TextArea(), "mono"));
    private final CheckBox dropClientCertificate = new CheckBox(Texts.get("connect.certificate.drop"));
    private final TextField tokenCommand = route.text("connect.command");
    private final PasswordField agentToken = route.password("connect.weaker");
    private final CheckBox dropAgentToken = route.tickBox("connect.weaker.drop");
    private final TitledPane more = Views.withId("more", Views.disclosure(Texts.get("connect.more"), tls));
    private final TitledPane estate = Views.withId("estate", Views.disclosure(Texts.get("connect.estate"), route));

    /** With no cluster to edit, a new one is added. */
    public static void open(ViewContext desk, @Nullable SavedConsul editing) {
        new ConsulDialog(desk, editing).layOut();
    }

    private ConsulDialog(ViewContext desk, @Nullable SavedConsul editing) {
        super(desk, "connect", editing);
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
    }

    private void layOut() {
        ConsulEnvironment consul =
                new ConsulEnvironment(session.workspace.wiring().environment());
        Runnable importing = () -> BackgroundTask.once(consul::token, secret -> show(consul, secret), result::show);
        offerOtherKind("connect.cockroach", Feather.DATABASE, () -> CockroachDialog.open(desk, null));
        Button importButton = Views.button(Texts.get("connect.import"), importing, Styles.FLAT);
        header.getChildren().add(Views.withIcon(Feather.DOWNLOAD, importButton));
        Button browseCertificate = smallBrowser("connect.certificate.browse", clientCertificate);
        tls.beside(clientCertificate, browseCertificate, clientKey, smallBrowser("connect.key.browse", clientKey));
        agentAddresses.setPrefRowCount(3);
        Keyboard.leaveByTab(
                agentAddresses, agentPort, dropClientCertificate.isVisible() ? dropClientCertificate : estate);
        ScrollPane scrolling = Views.scrolling(body(new VBox(10, server, trust), more, dropClientCertificate, estate));
        scrolling.setHbarPolicy(ScrollPane.ScrollBarPolicy.NEVER);
        setVgrow(scrolling, Priority.ALWAYS);
        setMargin(result, new Insets(0, 24, 16, 24));
        showWith(scrolling, result);
        if (editing == null && !consul.address().isEmpty()) {
            importing.run();
        }
    }

    private static Button smallBrowser(String nameKey, TextField field) {
        return Views.styled(Views.withIcon(Feather.FOLDER, browser(nameKey, "", field)), Styles.BUTTON_ICON);
    }

    private void show(ConsulEnvironment consul, Optional<Secret> secret) {
        boolean any = fill(token, secret.map(Secret::reveal).orElse(""));
        any |= fill(addresses, consul.address());
        any |= fill(caFile, consul.caPath());
        any |= fill(serverName, consul.serverName());
        any |= fill(clientCertificate, consul.clientCertificate());
        any |= fill(clientKey, consul.clientKey());
        more.setExpanded(more.isExpanded() || !(consul.serverName() + consul.clientCertificate()).isEmpty());
        result.show(
                any ? Tone.INFO : Tone.WARNING,
                Texts.get(any ? "connect.imported" : "connect.nothing"),
                consul.asksToSkipVerification() ? Texts.get("connect.verifies") : "");
    }

    /** Returns false, and leaves the field as it is, if the value is empty. */
    private static boolean fill(TextField field, String value) {
        field.setText(value.isEmpty() ? field.getText() : value);
        return !value.isEmpty();
    }

    @Override
    protected void test() {
        Supplier<SavedConsul> form = read();
        job.start(() -> session.workspace.clusters().test(form.get(), true), this::show, this::show);
    }

    @Override
    protected void save() {
        store(false);
    }

    private void store(boolean readOnly) {
        boolean couldAdopt =
                editing == null && !readOnly && tokenCommand.getText().isBlank();
        Clusters clusters = session.workspace.clusters();
        save(read(), cluster -> clusters.save(editing, cluster, readOnly, cancellation), saved -> {
            if (couldAdopt) {
                desk.navigation().offerOwnTokens(saved);
            }
        });
    }

    /** When a saved cluster is edited, a blank token, CA file or client certificate means that the saved one stays. */
    @Override
    Supplier<SavedConsul> read() {
        List<Secret> passwords = Form.passwords(keyPassword);
        Supplier<ConsulForm> shared = readShared(name -> new ConsulForm(name, editing).passwords(passwords));
        String port = agentPort.getText();
        List<String> overrides = agentAddresses.getText().lines().toList();
        boolean dropCertificate = dropClientCertificate.isSelected();
        String certificate = clientCertificate.getText().strip();
        String key = clientKey.getText().strip();
        Consumer<ConsulForm> tokens = readTokens();
        return () -> {
            ConsulForm form = shared.get().agentPort(port).agentAddresses(overrides);
            if (dropCertificate) {
                form.clientCertificate(null);
            }
            tokens.accept(form.clientCertificateFiles(certificate, key));
            return form.build();
        };
    }

    private Consumer<ConsulForm> readTokens() {
        String main = token.getText();
        String command = tokenCommand.getText();
        String weaker = agentToken.getText();
        boolean dropWeaker = dropAgentToken.isSelected();
        return form -> {
            if (!command.isBlank() && !main.isEmpty()) {
                throw new BadInputException(Texts.get("connect.both"), "");
            } else if (!main.isEmpty()) {
                form.token(TokenText.parse(main, Texts.get("connect.token.source")));
            } else if (!command.isBlank()) {
                form.tokenCommand(command);
            } else if (editing != null && editing.tokenCommand() != null) {
                throw new BadInputException(Texts.get("connect.neither"), "");
            }
            if (!weaker.isEmpty()) {
                form.agentToken(TokenText.parse(weaker, Texts.get("connect.weaker.source")));
            } else if (dropWeaker) {
                form.agentToken(null);
            }
        };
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
