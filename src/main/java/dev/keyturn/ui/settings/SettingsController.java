package dev.keyturn.ui.settings;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;

/** Edits the cluster's connection and host access, the passphrase, the idle lock and the theme. */
public final class SettingsController extends PageView {
    private final ComboBox<Duration> lockAfter = Views.withId("lockAfter", new ComboBox<>());
    private final ComboBox<Boolean> theme = Views.withId("theme", new ComboBox<>());
    private final Notice changed = new Notice();

    public SettingsController(ViewContext desk) {
        super(desk);
        summary.setText(Texts.get("settings.text"));
        List<Duration> lengths =
                IntStream.of(2, 5, 15, 60, 0).mapToObj(Duration::ofMinutes).toList();
        Views.choices(lockAfter, lengths, SettingsController::idleInWords).setMinWidth(180);
        Views.choices(theme, List.of(false, true), dark -> Texts.get(dark ? "settings.dark" : "settings.light"));
        theme.setMinWidth(180);
        theme.setAccessibleText(Texts.get("settings.theme"));
        session.settings.subscribe(settings -> {
            lockAfter.setValue(settings.lockAfter());
            theme.setValue(settings.dark());
        });
        lockAfter
                .valueProperty()
                .subscribe((before, length) -> session.changeSettings(now -> now.withLockAfter(length)));
        theme.valueProperty().subscribe((before, dark) -> session.changeSettings(now -> now.withDark(dark)));

        Node cluster = card("settings.cluster", new ClusterRows(desk));
        Node hosts = new VBox(14, new HostsCard(desk), new StoresCard(desk));
        session.cluster.subscribe(name -> Stream.of(cluster, hosts).forEach(card -> Views.show(card, !name.isEmpty())));
        SettingRow themeRow = new SettingRow(Views.growing(Views.label(Texts.get("settings.theme"), "strong")));
        Node appearance = card("settings.appearance", Views.append(themeRow, theme));
        VBox page = new VBox(header(Page.SETTINGS), cluster, hosts, security(), changed, appearance);
        // This view scrolls as a whole, with its margins.
        getStyleClass().remove("page");
        Node scrolling = Views.scrolling(Views.styled(page, "page"));
        setVgrow(scrolling, Priority.ALWAYS);
        getChildren().add(scrolling);
    }

    private Node security() {
        Label folder = Views.paragraph(
                Texts.get(
                        "settings.passphrase.text",
                        session.workspace.wiring().folder().path()),
                "muted");
        Button change = Views.button(Texts.get("settings.passphrase"), this::askForPassphrase);
        Label idle = Views.paragraph(Texts.get("settings.idle.text"), "muted");
        Button lock = Views.button(Texts.get("lock.now"), desk.navigation()::lock);
        return card(
                "settings.security",
                new SettingRow(Texts.get("passphrase"), folder, Views.withId("change-passphrase", change)),
                new SettingRow(Texts.get("settings.idle"), idle, lockAfter, lock));
    }

    private static Node card(String titleKey, Node... rows) {
        return Views.styled(Views.append(new VBox(Views.panelHeader(Texts.get(titleKey))), rows), "panel");
    }

    private static String idleInWords(Duration length) {
        return length.isZero() ? Texts.get("never") : Texts.get("settings.idle.after", Durations.roughly(length));
    }

    private void askForPassphrase() {
        Form form = new Form(desk);
        PasswordField present = form.password("passphrase.present");
        PasswordField next = form.password("passphrase.new");
        PasswordField again = form.password("passphrase.again");
        changed.clear();
        Runnable done = () -> changed.show(Tone.SUCCESS, Texts.get("passphrase.changed"), "");
        form.open(Texts.get("passphrase.title"), "passphrase.action", () -> {
            Secret old = Secret.of(present.getText());
            Secret chosen = Form.repeated(next, again, "passphrase.differ");
            form.save(() -> changePassphrase(old, chosen), done);
        });
    }

    private void changePassphrase(Secret old, Secret chosen) {
        try {
            session.workspace.verifyPassphrase(old);
        } catch (PreferencesException e) {
            throw e.code() == ErrorCode.WRONG_PASSPHRASE
                    ? new BadInputException(Texts.get("passphrase.wrong"), "", e)
                    : e;
        }
        session.workspace.changePassphrase(chosen);
    }
}
