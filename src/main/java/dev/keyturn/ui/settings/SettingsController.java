package dev.keyturn.ui.settings;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Durations;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.Cluster;
import dev.keyturn.preferences.PreferencesException;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Job;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.Parent;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.layout.VBox;

/** The cluster's connection and host access, the passphrase, the idle lock and the theme. */
public final class SettingsController {
    private final Desk desk;
    private final Session session;
    private final Parent root;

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

    public SettingsController(Desk desk) {
        this.desk = desk;
        this.session = desk.session();
        this.root = Views.load(this, "settings.fxml");
    }

    @FXML
    private void initialize() {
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
        StoresCard stores = new StoresCard(desk);
        session.clusters.subscribe(all -> Views.show(stores, !all.isEmpty()));
        hostsCard.getChildren().addAll(new HostsController(desk).root(), stores);
        session.cluster.subscribe(name -> showCluster());
        session.clusters.subscribe(all -> showCluster());
        session.cockroaches.subscribe(all -> showCluster());
    }

    public Parent root() {
        return root;
    }

    private void showCluster() {
        Stream.of(clusterCard, hostsCard)
                .forEach(card -> Views.show(card, !session.cluster.get().isEmpty()));
        clusterName.setText(session.cluster.get());
        clusterAddresses.setText(
                desk.chosenCluster().map(Cluster::addressesText).orElse(""));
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
        PasswordField present = field("present", "passphrase.present");
        PasswordField next = field("next-passphrase", "passphrase.new");
        PasswordField again = field("again", "passphrase.again");
        Notice mistake = new Notice();
        Job job = new Job();
        changed.clear();
        desk.dialogs()
                .ask(
                        Texts.get("passphrase.title"),
                        new VBox(10, labelled(present), labelled(next), labelled(again), mistake),
                        Texts.get("passphrase.action"),
                        Styles.ACCENT,
                        dialog -> {
                            Secret old = Secret.of(present.getText());
                            Secret chosen = Secret.of(next.getText());
                            if (!chosen.equals(Secret.of(again.getText()))) {
                                mistake.show(Tone.DANGER, Texts.get("passphrase.differ"), "");
                            } else if (!job.running().get()) {
                                job.run(
                                        () -> {
                                            session.workspace.verifyPassphrase(old);
                                            session.workspace.changePassphrase(chosen);
                                        },
                                        () -> {
                                            dialog.close();
                                            changed.show(Tone.SUCCESS, Texts.get("passphrase.changed"), "");
                                        },
                                        failure -> {
                                            if (failure instanceof PreferencesException refusal
                                                    && refusal.reason()
                                                            == PreferencesException.Reason.WRONG_PASSPHRASE) {
                                                mistake.show(Tone.DANGER, Texts.get("passphrase.wrong"), "");
                                            } else {
                                                mistake.show(failure);
                                            }
                                        });
                            }
                        });
    }

    private static PasswordField field(String id, String key) {
        PasswordField field = new PasswordField();
        field.setId(id);
        field.setAccessibleText(Texts.get(key));
        return field;
    }

    private static VBox labelled(PasswordField field) {
        return new VBox(4, new Label(field.getAccessibleText()), field);
    }
}
