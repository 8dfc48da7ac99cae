package dev.keyturn.ui.settings;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.VBox;

/** Edits the cluster's connection and host access, the passphrase, the idle lock and the theme. */
public final class SettingsController extends ScrollPane {
    private final ViewContext desk;
    private final Session session;

    @FXML
    private VBox clusterCard;

    @FXML
    private VBox hostsCard;

    @FXML
    private Label clusterName;

    @FXML
    private Label clusterAddresses;

    @FXML
    private Label folder;

    @FXML
    private ComboBox<Duration> lockAfter;

    @FXML
    private ComboBox<Boolean> theme;

    @FXML
    private Notice changed;

    public SettingsController(ViewContext desk) {
        this.desk = desk;
        this.session = desk.session();
        Views.loadInto(this, "settings.fxml");

        folder.setText(Texts.get(
                "settings.passphrase.text", session.workspace.wiring().folder().path()));
        lockAfter.setConverter(Texts.converter(length ->
                length.isZero() ? Texts.get("never") : Texts.get("settings.idle.after", Durations.roughly(length))));
        IntStream.of(2, 5, 15, 60, 0).forEach(minutes -> lockAfter.getItems().add(Duration.ofMinutes(minutes)));
        theme.setConverter(Texts.converter(dark -> Texts.get(dark ? "settings.dark" : "settings.light")));
        theme.getItems().setAll(false, true);
        session.settings.subscribe(settings -> {
            lockAfter.setValue(settings.lockAfter());
            theme.setValue(settings.dark());
        });
        lockAfter
                .valueProperty()
                .subscribe((before, length) -> session.changeSettings(settings -> settings.withLockAfter(length)));
        theme.valueProperty().subscribe((before, dark) -> session.changeSettings(settings -> settings.withDark(dark)));
        clusterCard.getChildren().add(new ClusterRows(desk));
        hostsCard.getChildren().addAll(new HostsCard(desk), new StoresCard(desk));
        session.cluster.subscribe(name -> showCluster());
        session.clusters.subscribe(all -> showCluster());
    }

    private void showCluster() {
        Stream.of(clusterCard, hostsCard)
                .forEach(card -> Views.show(card, !session.cluster.get().isEmpty()));
        clusterName.setText(session.cluster.get());
        clusterAddresses.setText(
                session.chosenCluster().map(Cluster::addressesText).orElse(""));
    }

    @FXML
    private void editCluster() {
        desk.navigation().editCluster();
    }

    @FXML
    private void removeCluster() {
        String name = session.cluster.get();
        CheckBox deleteTokens = new CheckBox(Texts.get("remove.tokens"));
        deleteTokens.setId("delete-tokens");
        deleteTokens.setWrapText(true);
        Views.show(deleteTokens, session.adoptions.get().hasTokens(name));
        desk.confirmRemoval(
                Texts.get("remove.title", name),
                new VBox(12, Views.paragraph(Texts.get("remove.text")), deleteTokens),
                () -> deleteTokens.isSelected()
                        ? () -> session.workspace.ownTokens().deleteAndRemove(name)
                        : () -> session.workspace.clusters().remove(name));
    }

    @FXML
    private void lock() {
        desk.navigation().lock();
    }

    @FXML
    private void changePassphrase() {
        Form form = new Form();
        PasswordField present = form.password("passphrase.present");
        PasswordField next = form.password("passphrase.new");
        PasswordField again = form.password("passphrase.again");
        changed.clear();
        form.open(
                desk,
                Texts.get("passphrase.title"),
                Texts.get("passphrase.action"),
                () -> {
                    Secret old = Secret.of(present.getText());
                    Secret chosen = Form.repeated(next, again, "passphrase.differ");
                    return () -> changePassphrase(old, chosen);
                },
                done -> changed.show(Tone.SUCCESS, done, ""));
    }

    /** Returns the text that tells of the change. */
    private String changePassphrase(Secret old, Secret chosen) {
        try {
            session.workspace.verifyPassphrase(old);
        } catch (PreferencesException e) {
            throw e.code() == ErrorCode.WRONG_PASSPHRASE
                    ? new BadInputException(Texts.get("passphrase.wrong"), "", e)
                    : e;
        }
        session.workspace.changePassphrase(chosen);
        return Texts.get("passphrase.changed");
    }
}
