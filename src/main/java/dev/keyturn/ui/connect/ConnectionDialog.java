package dev.keyturn.ui.connect;

import static java.util.Objects.requireNonNullElse;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ConnectionForm;
import dev.keyturn.host.SshConfig;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Fields;
import dev.keyturn.ui.session.TestableDialog;
import dev.keyturn.ui.session.ViewContext;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.MenuButton;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;

/** Adds a cluster or edits one, with a test that names what is wrong. A subclass adds the fields of one kind. */
public abstract class ConnectionDialog<C extends Cluster> extends TestableDialog {
    private static final int MOST_BASTIONS = 200;
    private static final Set<ErrorCode> OUTAGES =
            Set.of(ErrorCode.CERTIFICATE_EXPIRED, ErrorCode.UNREACHABLE, ErrorCode.CONSUL_ERROR, ErrorCode.NOT_JOINED);

    /** This is null while a new cluster is added. */
    final @Nullable C editing;

    final Fields server = group();
    final Fields trust = group();
    final Fields tls = group();
    final Fields route = group();
    private final TextField name = Views.withId("name", server.text("connect.name"));
    final TextField addresses = Views.withId("addresses", server.text("connect.addresses"));
    final CaField caFile = Views.withId("caFile", trust.add("connect.ca", new CaField()));
    final TextField serverName = tls.text("connect.server");
    private final TextField via = Views.withId("via", route.text("connect.via"));

    private final TextField offlineNodes =
            Views.withId("offline-nodes", Views.growing(Views.prompted("connect.offline.nodes", new TextField())));

    /** The title and the prompts that differ between the kinds are under the prefix. */
    ConnectionDialog(ViewContext desk, String prefix, @Nullable C editing) {
        super(desk, prefix + ".title", "connect.test");
        this.editing = editing;
        addresses.setPromptText(Texts.get(prefix + ".addresses.prompt"));
        serverName.setPromptText(Texts.get(prefix + ".server.prompt"));
        caFile.ask(Texts.get(editing == null || editing.caPem().isEmpty() ? prefix + ".ca.prompt" : "connect.kept"));
        trust.beside(caFile, browser("connect.ca.browse", Texts.get("browse"), caFile));
        Supplier<SshConfig> ssh =
                () -> SshConfig.read(session.workspace.wiring().environment());
        BackgroundTask.once(() -> ssh.get().aliases(), this::offerBastions, failure -> {});
        if (editing != null) {
            title.setText(Texts.get("connect.edit", editing.name()));
            name.setText(editing.name());
            name.setDisable(true);
            addresses.setText(editing.addressesText());
            serverName.setText(requireNonNullElse(editing.serverName(), ""));
            via.setText(requireNonNullElse(editing.via(), ""));
        }
    }

    public static void edit(ViewContext desk, Cluster cluster) {
        cluster.<Runnable>match(
                        consul -> () -> ConsulDialog.open(desk, consul),
                        cockroach -> () -> CockroachDialog.open(desk, cockroach))
                .run();
    }

    final void showWith(Node... parts) {
        open(desk.dialogs(), editing == null ? name : addresses, cancel, parts);
    }

    /** Offers the dialog of the other kind in the header, while a new cluster is added. */
    final void offerOtherKind(String key, Ikon icon, Runnable openOther) {
        Runnable change = () -> {
            cancel.fire();
            openOther.run();
        };
        if (editing == null) {
            header.getChildren().add(Views.withIcon(icon, Views.button(Texts.get(key), change, Styles.FLAT)));
        }
    }

    /** Returns a button that fills the field with a file. Its accessible name is under the key. */
    static Button browser(String nameKey, String text, TextField field) {
        return Views.spoken(Texts.get(nameKey), Views.button(text, () -> Browse.file(field)));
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
        Supplier<String> work = () -> {
            C cluster = form.get();
            saving.accept(cluster);
            return cluster.name();
        };
        Consumer<String> done = saved -> session.reload(() -> {
            close();
            session.choose(saved);
            then.accept(saved);
        });
        job.start(work, done, this::show);
    }

    void show(KeyturnException failure) {
        Optional<Node> offer = caFile.offer(failure, this::test).map(Node.class::cast);
        offer.or(() -> offerOffline(failure))
                .ifPresentOrElse(next -> result.show(failure, next), () -> result.show(failure));
    }

    /** Takes the fields' text now. The supplier reads their files, so it runs off the FX thread. */
    abstract Supplier<C> read();

    /** A cluster that is down can be saved all the same, with the nodes that are to be mended. */
    private Optional<Node> offerOffline(KeyturnException failure) {
        Runnable saving = () -> {
            List<String> nodes = List.of(offlineNodes.getText());
            save(
                    read(),
                    cluster -> session.workspace.clusters().saveOffline(cluster, editing == null, nodes),
                    saved -> {});
        };
        return Optional.of(failure)
                .filter(each -> OUTAGES.contains(each.code())
                        || (each.code() == ErrorCode.BAD_INPUT
                                && !offlineNodes.getText().isBlank()))
                .map(each -> new VBox(
                        6,
                        Views.paragraph(Texts.get("connect.offline.text")),
                        Views.row(
                                8,
                                offlineNodes,
                                Views.unshrinkable(Views.button(Texts.get("connect.offline"), saving, Styles.SMALL)))));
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
            route.beside(via, known);
        }
    }
}
