package dev.keyturn.ui.connect;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ConnectionForm;
import dev.keyturn.host.SshConfig;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.TestableDialog;
import dev.keyturn.ui.session.ViewContext;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.MenuButton;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import org.jspecify.annotations.Nullable;

/** Adds a cluster or edits one, with a test that names what is wrong. A subclass adds the fields of one kind. */
public abstract class ConnectionDialog<C extends Cluster> extends TestableDialog {
    private static final int MOST_BASTIONS = 200;

    /** This is null while a new cluster is added. */
    final @Nullable C editing;

    @FXML
    TextField addresses;

    @FXML
    CaField caFile;

    @FXML
    TextField serverName;

    @FXML
    private TextField name;

    @FXML
    private TextField via;

    @FXML
    private Button otherKind;

    ConnectionDialog(ViewContext desk, @Nullable C editing) {
        super(desk);
        this.editing = editing;
    }

    public static void edit(ViewContext desk, Cluster cluster) {
        cluster.<Runnable>match(
                        consul -> () -> ConsulDialog.open(desk, consul),
                        cockroach -> () -> CockroachDialog.open(desk, cockroach))
                .run();
    }

    abstract void test();

    /** Fills the shared fields, and returns the one that gets the focus. */
    final Node prepare(String caPrompt, Runnable openOtherKind) {
        Views.show(otherKind, editing == null);
        otherKind.setOnAction(event -> {
            cancel();
            openOtherKind.run();
        });
        caFile.ask(Texts.get(editing == null || editing.caPem().isEmpty() ? caPrompt : "connect.kept"));
        new BackgroundTask()
                .start(
                        () -> SshConfig.read(session.workspace.wiring().environment())
                                .aliases(),
                        this::offerBastions,
                        failure -> {});
        if (editing == null) {
            return name;
        }
        title.setText(Texts.get("connect.edit", editing.name()));
        name.setText(editing.name());
        name.setDisable(true);
        addresses.setText(editing.addressesText());
        serverName.setText(requireNonNullElse(editing.serverName(), ""));
        via.setText(requireNonNullElse(editing.via(), ""));
        return addresses;
    }

    /** Takes the fields' text now. The supplier reads the CA file into the form, so it runs off the FX thread. */
    final <F extends ConnectionForm<F>> Supplier<F> readShared(Function<String, F> formNamed) {
        beginWork();
        String typedName = name.getText();
        String typedAddresses = addresses.getText();
        String typedServer = serverName.getText();
        String bastion = via.getText();
        String ca = caFile.getText().strip();
        X509Certificate accepted = caFile.accepted();
        return () -> {
            F form = formNamed
                    .apply(typedName)
                    .addresses(typedAddresses)
                    .serverName(typedServer)
                    .via(bastion);
            if (accepted != null) {
                return form.authorities(List.of(accepted));
            }
            return ca.isEmpty() ? form : form.caPath(InputFiles.path(ca));
        };
    }

    /** Runs the saving off the FX thread, then closes the dialog and chooses the saved cluster. */
    final void save(Supplier<C> form, Consumer<C> saving, Consumer<String> then) {
        job.start(
                () -> {
                    C cluster = form.get();
                    saving.accept(cluster);
                    return cluster.name();
                },
                saved -> session.reload(() -> {
                    close();
                    session.choose(saved);
                    then.accept(saved);
                }),
                this::show);
    }

    void show(KeyturnException failure) {
        caFile.offer(failure, this::test)
                .ifPresentOrElse(offer -> result.show(failure, offer), () -> result.show(failure));
    }

    static List<String> lines(List<NotChecked> problems) {
        return problems.stream()
                .map(each -> PlainText.line(each.source()) + ": " + Texts.sentence(each.message()))
                .toList();
    }

    private void offerBastions(List<String> aliases) {
        MenuButton known = Views.unshrinkable(new MenuButton(Texts.get("connect.via.known")));
        known.setId("known-hosts");
        aliases.stream()
                .limit(MOST_BASTIONS)
                .forEach(alias -> known.getItems().add(RowMenu.item(PlainText.line(alias), () -> via.setText(alias))));
        if (!aliases.isEmpty()) {
            ((HBox) via.getParent()).getChildren().add(known);
        }
    }

    @FXML
    private void browseCa() {
        Views.browse(caFile);
    }
}
