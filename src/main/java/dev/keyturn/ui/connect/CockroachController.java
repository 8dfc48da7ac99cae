package dev.keyturn.ui.connect;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.CockroachCluster;
import dev.keyturn.cluster.CockroachForm;
import dev.keyturn.cluster.SavedCockroach;
import dev.keyturn.cockroach.CookieText;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.Certificates;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Job;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.control.TextField;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/** Adds a CockroachDB cluster or edits one, with a test that names what is wrong. */
public final class CockroachController {
    private enum Login {
        PASSWORD,
        COOKIE,
        NONE
    }

    private final Desk desk;
    private final @Nullable SavedCockroach editing;
    private final Job job = new Job();
    private final Cancellation cancellation = new Cancellation();
    private Dialogs.Handle dialog = () -> {};

    @FXML
    private Label title;

    @FXML
    private Button otherKind;

    @FXML
    private TextField name;

    @FXML
    private TextField addresses;

    @FXML
    private CaField caFile;

    @FXML
    private TextField serverName;

    @FXML
    private TextField via;

    @FXML
    private ComboBox<Login> login;

    @FXML
    private TextField user;

    @FXML
    private PasswordField secret;

    @FXML
    private Label loginText;

    @FXML
    private Notice result;

    @FXML
    private ProgressIndicator working;

    private CockroachController(Desk desk, @Nullable SavedCockroach editing) {
        this.desk = desk;
        this.editing = editing;
    }

    /** With no cluster to edit, a new one is added. */
    public static void open(Desk desk, @Nullable SavedCockroach editing) {
        CockroachController controller = new CockroachController(desk, editing);
        Region card = Views.load(controller, "cockroach.fxml");
        controller.dialog =
                desk.dialogs().open(card, editing == null ? controller.name : controller.addresses, controller::cancel);
    }

    @FXML
    private void initialize() {
        working.visibleProperty().bind(job.running());
        Views.show(otherKind, editing == null);
        caFile.ask(Texts.get(editing == null || editing.caPem().isEmpty() ? "cockroach.ca.prompt" : "connect.kept"));
        Login saved =
                editing == null ? Login.PASSWORD : Login.valueOf(editing.login().toUpperCase(Locale.ROOT));
        login.setConverter(Texts.converter(each -> Texts.of("login", each)));
        login.getItems().setAll(Login.values());
        login.setValue(saved);
        login.valueProperty().subscribe(chosen -> {
            Views.show(user, chosen == Login.PASSWORD);
            Views.show(secret, chosen != Login.NONE);
            secret.clear();
            secret.setAccessibleText(Texts.of("login", chosen));
            secret.setPromptText(
                    editing != null && chosen == saved ? Texts.get("connect.kept") : Texts.of("login", chosen));
            loginText.setText(Texts.of("login.text", chosen));
        });
        if (editing != null) {
            title.setText(Texts.get("connect.edit", editing.name()));
            name.setText(editing.name());
            name.setDisable(true);
            addresses.setText(
                    editing.addresses().stream().map(Endpoint::toString).collect(joining(", ")));
            serverName.setText(requireNonNullElse(editing.serverName(), ""));
            via.setText(requireNonNullElse(editing.via(), ""));
            user.setText(requireNonNullElse(editing.user(), ""));
        }
    }

    @FXML
    private void test() {
        Supplier<SavedCockroach> form = read();
        job.start(() -> desk.session().workspace.cockroaches().test(form.get()), this::show, this::show);
    }

    @FXML
    private void save() {
        if (job.running().get()) {
            return;
        }
        Supplier<SavedCockroach> form = read();
        job.start(
                () -> {
                    SavedCockroach cluster = form.get();
                    desk.session().workspace.cockroaches().save(cluster, editing == null, cancellation);
                    return cluster.name();
                },
                saved -> desk.session().reload(() -> {
                    dialog.close();
                    desk.session().choose(saved);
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
    private void otherKind() {
        cancel();
        ConnectController.open(desk, null);
    }

    @FXML
    private void browseCa() {
        Views.browse(caFile);
    }

    /** Takes the fields' text now. The files are read later, off the FX thread. */
    private Supplier<SavedCockroach> read() {
        result.clear();
        String named = name.getText();
        String where = addresses.getText();
        String server = serverName.getText();
        String bastion = via.getText();
        String ca = caFile.getText().strip();
        X509Certificate accepted = caFile.accepted();
        Login way = login.getValue();
        String who = user.getText();
        Secret typed = Secret.of(secret.getText());
        return () -> {
            CockroachForm form = new CockroachForm(named, editing)
                    .addresses(where)
                    .serverName(server)
                    .via(bastion);
            if (accepted != null) {
                form.authorities(List.of(accepted));
            } else if (!ca.isEmpty()) {
                form.authorities(Certificates.readAuthorities(InputFiles.path(ca), List.of()));
            }
            return (switch (way) {
                        case NONE -> form.noLogin();
                        case PASSWORD -> form.password(who, typed);
                        case COOKIE ->
                            typed.isEmpty() && editing != null && editing.cookie() != null
                                    ? form
                                    : form.cookie(
                                            CookieText.parse(typed.reveal(), Texts.get("cockroach.cookie.source")));
                    })
                    .build();
        };
    }

    private void show(CockroachCluster.Discovery found) {
        List<Unchecked> problems = found.problems();
        result.show(
                problems.isEmpty() ? Tone.SUCCESS : Tone.WARNING,
                found.awaitsInit()
                        ? Texts.get("cockroach.uninitialised")
                        : Texts.get(
                                "cockroach.reached",
                                PlainText.line(found.version()),
                                PlainText.count(found.nodes().size(), "node")),
                problems.stream()
                        .map(each -> PlainText.line(each.source()) + ": " + Texts.sentence(each.message()))
                        .collect(joining("\n")));
    }

    private void show(KeyturnException failure) {
        caFile.offer(failure, this::test)
                .ifPresentOrElse(offer -> result.show(failure, offer), () -> result.show(failure));
    }
}
